// The copies of tasks, and of their children, are combined when the taskgroup ends.
// Prints: "112 45"
#include <stdio.h>
int main(void) {
  int x = 1, y = 0;
#pragma omp parallel master
  {
#pragma omp taskgroup task_reduction(+ : x)
    {
#pragma omp task in_reduction(+ : x)
      {
        x += 10;
#pragma omp task in_reduction(+ : x)
        x += 100;
      }
#pragma omp task in_reduction(+ : x) if (0)
      x += 1;
    }
#pragma omp taskloop reduction(+ : y)
    for (int i = 0; i < 10; i++)
      y += i;
  }
  printf("%d %d\n", x, y);
}
