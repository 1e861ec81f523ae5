// expect:
#include <stdio.h>
int main(void) {
  static int b[2] = {1, 2};
  #pragma omp parallel sections reduction(task, +: b[0:2])
  {
    #pragma omp section
    {
      #pragma omp task in_reduction(+: b[0:2])
      {
      }
    }
  }
}
