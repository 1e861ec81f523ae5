// Executions do not merge at a barrier while a thread remembers that it ran the single.
// Prints: "0" "1"
#include <stdio.h>
int main(void) {
#pragma omp parallel
  {
    int ran = 0;
#pragma omp single
    ran = 1;
#pragma omp master
    printf("%d\n", ran);
  }
}
