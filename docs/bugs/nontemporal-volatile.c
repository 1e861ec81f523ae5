// expect:
#include <stdio.h>
int main(void) {
  volatile short a = 1;
  #pragma omp simd nontemporal(a)
  for (int i = 1; i <= 1; i++) {
    a = a + 2;
  }
}
