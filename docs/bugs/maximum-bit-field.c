// expect: -6
#include <stdio.h>
struct x_type { signed int p : 5; };
int main(void) {
  struct x_type x = {-6};
  int v = 1;
  #pragma omp atomic compare capture
  { v = x.p; if (x.p < 2) { x.p = 2; } }
  printf("%d\n", v);
}
