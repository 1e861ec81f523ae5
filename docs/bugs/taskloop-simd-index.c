// expect: 3
#include <stdio.h>
int main(void) {
  int i;
  #pragma omp taskloop simd lastprivate(i)
  for (i = 1; i <= 2; i++) {
  }
  printf("%d\n", i);
}
