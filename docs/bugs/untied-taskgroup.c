// expect:
#include <stdio.h>
int main(void) {
  #pragma omp task untied
  {
    #pragma omp taskgroup
    {
      #pragma omp task
      {
      }
    }
  }
  #pragma omp taskwait
}
