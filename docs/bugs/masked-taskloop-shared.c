// expect: -3
#include <stdio.h>
int main(void) {
  int a = 1;
  #pragma omp parallel masked taskloop
  for (int i = 1; i <= 2; i++) {
    #pragma omp atomic update
    a = a + (-2);
  }
  printf("%d\n", a);
}
