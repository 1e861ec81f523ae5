// expect:
#include <stdio.h>
int main(void) {
  int a = 1;
  #pragma omp parallel num_threads(2) reduction(task, +: a)
  {
    #pragma omp taskloop reduction(+: a)
    for (int j = 1; j <= 2; j++) {
      #pragma omp task in_reduction(+: a)
      {
      }
    }
  }
}
