// expect: -11
#include <stdio.h>
int main(void) {
  int n = 1;
  long a = 1L;
  #pragma omp parallel for linear(a: -2)
  for (int i = 2; i <= 7; i += n) {
    a = a + (-2);
  }
  printf("%ld\n", (long)a);
}
