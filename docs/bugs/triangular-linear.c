// expect: -29
#include <stdio.h>
int main(void) {
  int a = 1;
  #pragma omp parallel for collapse(2) linear(a: -2)
  for (int i = 104; i <= 108; i++) for (int j = i; j <= 108; j++) {
    a = a + (-2);
  }
  printf("%d\n", a);
}
