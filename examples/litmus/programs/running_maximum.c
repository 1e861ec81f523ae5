// Each thread raises a maximum, and learns what that has become.
// Clang 22 tells it what it was before.
// expect: 5
#include <stdio.h>

int main(void) {
  int highest = 1, lowest_seen = 100;
#pragma omp parallel reduction(min : lowest_seen)
  {
    int seen;
#pragma omp atomic compare capture
    {
      if (highest < 5) {
        highest = 5;
      }
      seen = highest;
    }
    lowest_seen = seen;
  }
  printf("%d\n", lowest_seen);
}
