// The order of updates does not matter if nothing looks at them.
// Prints: "1000"
// Team: 3
#include <stdio.h>
int main(void) {
  int count = 0;
#pragma omp parallel for
  for (int i = 0; i < 1000; i++) {
#pragma omp atomic
    count++;
  }
  printf("%d\n", count);
}
