// expect:
#include <stdio.h>
int main(void) {
  int x = 1;
  float _Complex d = __builtin_complex(1.0f, 2.0f);
  #pragma omp atomic compare
  x = x == 1 ? d : x;
}
