// expect: 24 48
#include <stdio.h>
int main(void) {
  int r2[6] = {1, 2, 3, 4, 5, 6};
  double _Complex c = __builtin_complex(1.0, 2.0);
  #pragma omp taskloop simd num_tasks(2) shared(r2) reduction(*: c)
  for (int i = 1; i <= 4; i++) {
    r2[i - 1] = 2;
    c = c * i;
  }
  printf("%ld %ld\n", (long)c, (long)__imag__ c);
}
