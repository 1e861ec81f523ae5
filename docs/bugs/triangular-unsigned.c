// expect: 7
#include <stdio.h>
int main(void) {
  int a = 1;
  #pragma omp parallel for collapse(2)
  for (unsigned int i = 1; i <= 3; i++) for (unsigned int j = i; j >= 1; j--) {
    #pragma omp atomic update
    a = a + 1;
  }
  printf("%d\n", a);
}
