// expect: x was not 3 in 0 runs
#include <stdio.h>

int main(void) {
  int lost = 0;
  for (int run = 0; run < 20000; run++) {
    int x = -1;
#pragma omp parallel for lastprivate(x) schedule(dynamic) num_threads(2)
    for (int i = 0; i < 4; i++)
      x = i;
    lost += x != 3;
  }
  printf("x was not 3 in %d runs\n", lost);
  return lost > 0;
}
