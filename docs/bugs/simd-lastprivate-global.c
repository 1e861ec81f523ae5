// expect: 1
#include <stdio.h>
int b = 1;
int main(void) {
  #pragma omp parallel private(b) num_threads(2)
  {
    #pragma omp simd lastprivate(b)
    for (int k = 1; k <= 2; k++) {
      b = -1;
    }
  }
  printf("%d\n", b);
}
