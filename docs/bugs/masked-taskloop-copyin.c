// expect:
#include <stdio.h>
int main(void) {
  static int a = 1;
  #pragma omp threadprivate(a)
  #pragma omp parallel masked taskloop copyin(a)
  for (int i = 1; i <= 2; i++) {
  }
}
