// schedule(runtime) is static until omp_set_schedule says otherwise.
// Prints: what it does natively
#include <omp.h>
#include <stdio.h>
int main(void) {
  for (int round = 0; round < 2; round++) {
    int owner[7], chunk;
    omp_sched_t kind;
#pragma omp parallel for schedule(runtime)
    for (int i = 0; i < 7; i++)
      owner[i] = omp_get_thread_num();
    for (int i = 0; i < 7; i++)
      printf("%d ", owner[i]);
    omp_get_schedule(&kind, &chunk);
    printf("%d %d\n", kind, chunk);
    omp_set_schedule(omp_sched_static, 2);
  }
}
