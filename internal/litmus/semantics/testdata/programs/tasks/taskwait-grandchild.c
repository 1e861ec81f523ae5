// A taskwait does not wait for grandchildren.
// Race: on line 11
#include <stdio.h>
int main(void) {
  int x = 0;
#pragma omp parallel master
  {
#pragma omp task
    {
#pragma omp task
      x = 1;
    }
#pragma omp taskwait
    printf("%d\n", x);
  }
}
