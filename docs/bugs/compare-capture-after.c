// expect: 3
#include <stdio.h>
int main(void) {
  int y = 12;
  int v = 1;
  #pragma omp atomic compare capture
  { if (y == 12) { y = 3; } v = y; }
  printf("%d\n", v);
}
