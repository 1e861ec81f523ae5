// expect: 2 3
#include <stdio.h>
int main(void) {
  float _Complex c = __builtin_complex(1.0f, 2.0f);
  #pragma omp parallel sections lastprivate(conditional: c)
  {
    #pragma omp section
    {
      c = __builtin_complex(2.0f, 3.0f);
    }
    #pragma omp section
    {
    }
  }
  printf("%ld %ld\n", (long)c, (long)__imag__ c);
}
