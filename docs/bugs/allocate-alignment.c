// expect:
#include <stdio.h>
int main(void) {
  int c[2][2] = {1, 2, 3, 4};
  #pragma omp parallel num_threads(2) firstprivate(c) allocate(c)
  {
  }
}
