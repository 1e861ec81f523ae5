// expect: 1 1 1 1
#include <stdio.h>
int main(void) {
  int a = 1;
  #pragma omp parallel num_threads(2)
  {
    #pragma omp task
    {
      #pragma omp tile sizes(2)
      for (int i = 1; i <= 2; i++) {
        printf("%d\n", a);
      }
    }
  }
}
