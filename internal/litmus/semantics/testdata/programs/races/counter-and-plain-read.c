// An update whose order is not searched still races with a plain access.
// Race: relaxed write of @count
#include <omp.h>
#include <stdio.h>
int count;
int main(void) {
#pragma omp parallel
  if (omp_get_thread_num()) {
#pragma omp atomic
    count++;
  } else
    printf("%d\n", count);
}
