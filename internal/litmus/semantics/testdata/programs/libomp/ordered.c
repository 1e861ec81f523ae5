// Ordered regions run in the loop's order, though some iterations have none.
// Prints: "0 2 4 5 6 7 8"
#include <stdio.h>
int main(void) {
#pragma omp parallel
  {
#pragma omp for ordered schedule(dynamic)
    for (int i = 0; i < 5; i++)
      if (i % 2 == 0) {
#pragma omp ordered
        printf("%d ", i);
      }
#pragma omp for ordered schedule(static, 3)
    for (int i = 5; i < 9; i++) {
#pragma omp ordered
      printf("%d ", i);
    }
  }
}
