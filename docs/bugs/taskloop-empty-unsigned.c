// expect:
#include <stdio.h>
int main(void) {
  #pragma omp taskloop grainsize(2)
  for (unsigned int i = 1; i <= 0; i++) {
  }
}
