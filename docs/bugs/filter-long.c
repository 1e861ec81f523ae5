// expect:
#include <stdio.h>
int main(void) {
  #pragma omp parallel masked num_threads(2) filter(1L)
  {
  }
}
