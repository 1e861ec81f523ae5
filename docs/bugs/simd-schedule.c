// expect: 1 1
#include <stdio.h>
int main(void) {
  int a = 1;
  #pragma omp parallel for schedule(simd: static, 2) private(a)
  for (int i = 1; i <= 2; i++) {
    a = 1;
    printf("%d\n", a);
  }
}
