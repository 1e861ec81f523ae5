// expect:
#include <stdio.h>
int main(void) {
  _Bool c[2] = {1, 0};
  #pragma omp parallel reduction(&&: c) num_threads(2)
  {
  }
}
