// expect: 2
#include <stdio.h>
int main(void) {
  int x = 2;
  #pragma omp atomic compare
  if (x == 2.5L) { x = 1; }
  printf("%d\n", x);
}
