// Executions merge at each barrier.
// Prints: "40"
// Team: 3
#include <stdio.h>
int main(void) {
  int singles = 0;
#pragma omp parallel
  for (int i = 0; i < 40; i++) {
#pragma omp single
    singles++;
  }
  printf("%d\n", singles);
}
