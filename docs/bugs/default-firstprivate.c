// expect: 2
#include <stdio.h>
int main(void) {
  int r = 1;
  #pragma omp parallel num_threads(2)
  {
    #pragma omp single
    {
      #pragma omp parallel default(firstprivate) shared(r) num_threads(1)
      {
        r = 2;
      }
    }
  }
  printf("%d\n", r);
}
