// expect: 1
#include <stdio.h>
int main(void) {
  int b = 1;
  #pragma omp parallel masked taskloop num_threads(2) filter(2) shared(b)
  for (int i = 1; i <= 2; i++) {
    b = b + 1;
  }
  printf("%d\n", b);
}
