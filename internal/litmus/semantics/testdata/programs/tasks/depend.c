// Readers come after a writer and before the next, and those with mutexinoutset take turns.
// Prints: "1 1 4" "1 1 6"
#include <stdio.h>
int main(void) {
  int x = 0;
#pragma omp parallel master
  {
#pragma omp task depend(out : x)
    x = 1;
    for (int i = 0; i < 2; i++) {
#pragma omp task depend(in : x)
      printf("%d\n", x);
    }
#pragma omp task depend(mutexinoutset : x)
    x *= 3;
#pragma omp task depend(mutexinoutset : x)
    x += 1;
#pragma omp taskwait depend(in : x)
    printf("%d\n", x);
  }
}
