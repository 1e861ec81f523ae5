// expect: 1
#include <stdio.h>
int main(void) {
  int y = 1;
  float w = 1.0f;
  #pragma omp atomic compare capture
  { w = y; if (y == 1) { y = 3; } }
  printf("%ld\n", (long)w);
}
