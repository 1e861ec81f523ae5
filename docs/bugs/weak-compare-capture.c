// expect: 7
#include <stdio.h>
int main(void) {
  int x = 7;
  int v = 0;
  #pragma omp atomic compare capture weak
  { v = x; if (x == 1) { x = 5; } }
  printf("%d\n", v);
}
