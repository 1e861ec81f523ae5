// The order of equal lines does not matter.
// Prints: what it does natively
// Team: 3
#include <stdio.h>
int main(void) {
#pragma omp parallel for
  for (int i = 0; i < 60; i++)
    puts("line");
}
