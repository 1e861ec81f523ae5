// expect: 3
#include <stdio.h>
int main(void) {
  int b = 1;
  #pragma omp taskloop simd linear(b)
  for (int i = 1; i <= 2; i++) {
    b = b + 1;
  }
  printf("%d\n", b);
}
