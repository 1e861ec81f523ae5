// expect:
#include <stdio.h>
int main(void) {
  int n = 1;
  #pragma omp tile sizes(2)
  for (int i = n; i < 0; i++) {
  }
}
