// expect: 2
#include <stdio.h>
int main(void) {
  int a = 1;
  #pragma omp taskloop collapse(2) lastprivate(a)
  for (int j = 1; j <= 2; j++) for (int k = j; k <= 3; k++) {
    a = 2;
  }
  printf("%d\n", a);
}
