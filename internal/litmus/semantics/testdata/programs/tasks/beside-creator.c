// A task runs before or after what its creator does next.
// Prints: "creator task" "task creator"
#include <stdio.h>
int main(void) {
#pragma omp parallel master
  {
#pragma omp task
    puts("task");
    puts("creator");
  }
}
