// Executions merge after each region, or there would be 18 to the power of 40.
// Prints: "120 40"
// Team: 3
#include <stdio.h>
int main(void) {
  int sum = 0, singles = 0;
  for (int i = 0; i < 40; i++) {
#pragma omp parallel
    {
#pragma omp critical
      sum++;
#pragma omp single
      singles++;
    }
  }
  printf("%d %d\n", sum, singles);
}
