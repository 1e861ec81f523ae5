// Their order does matter once a thread reads among them.
// Prints: "1" "11"
#include <omp.h>
#include <stdio.h>
int main(void) {
  int count = 0, seen;
#pragma omp parallel
  {
    int own = omp_get_thread_num() ? 10 : 1;
#pragma omp atomic
    count += own;
#pragma omp master
#pragma omp atomic read
    seen = count;
  }
  printf("%d\n", seen);
}
