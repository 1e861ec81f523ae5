// expect: 2
#include <stdio.h>
int main(void) {
  int b = 1;
  #pragma omp taskloop firstprivate(b) lastprivate(b)
  for (int i = 1; i <= 2; i++) {
    b = 2;
  }
  printf("%d\n", b);
}
