// expect:
#include <stdio.h>
int main(void) {
  #pragma omp tile sizes(2)
  for (int i = 1; i <= 2; i++) {
    #pragma omp parallel num_threads(2)
    {
    }
  }
}
