// expect:
#include <stdio.h>
int main(void) {
  int zero = 0;
  int a[2 + zero];
  a[0] = 1; a[1] = 2;
  #pragma omp parallel num_threads(2)
  {
    #pragma omp parallel num_threads(1)
    {
      #pragma omp parallel private(a) num_threads(1)
      {
      }
    }
  }
}
