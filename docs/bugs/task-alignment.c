// expect:
#include <stdio.h>
int main(void) {
  double _Complex a[2] = {__builtin_complex(1.0, 2.0), __builtin_complex(2.0, 3.0)};
  #pragma omp task
  {
    a[0] = a[0] + __builtin_complex(2.0, 3.0);
  }
  #pragma omp taskwait
}
