// A taskgroup waits for grandchildren, and a taskwait for children.
// Prints: "2"
#include <stdio.h>
int main(void) {
  int x = 0;
#pragma omp parallel master
  {
#pragma omp taskgroup
#pragma omp task
    {
#pragma omp task
      x = 1;
    }
#pragma omp task
    x++;
#pragma omp taskwait
    printf("%d\n", x);
  }
}
