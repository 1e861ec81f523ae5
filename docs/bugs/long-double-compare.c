// expect:
#include <stdio.h>
int main(void) {
  long double b = 1.0L;
  #pragma omp atomic compare
  if (b < 3.0L) { b = 3.0L; }
}
