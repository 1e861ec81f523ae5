// expect: 1
#include <stdio.h>
int main(void) {
  int y = 1;
  int w = 1;
  #pragma omp atomic compare capture
  { if (y < 0) { y = 0; } w = y; }
  printf("%d\n", w);
}
