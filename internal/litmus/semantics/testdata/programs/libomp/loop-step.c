// The compilers always count by one, so this calls libomp itself, with a step of -3.
// Prints: "0: 20 14 0 1: 11 5 1"
#include <omp.h>
#include <stdio.h>
void __kmpc_for_static_init_4(void *, int, int, int *, int *, int *, int *, int, int);
int __kmpc_global_thread_num(void *);
int main(void) {
  int last[2], lower[2] = {20, 20}, upper[2] = {4, 4}, stride[2];
#pragma omp parallel
  {
    int i = omp_get_thread_num();
    __kmpc_for_static_init_4(0, __kmpc_global_thread_num(0), 34, last + i, lower + i, upper + i, stride + i, -3, 1);
  }
  for (int i = 0; i < 2; i++)
    printf("%d: %d %d %d\n", i, lower[i], upper[i], last[i]);
}
