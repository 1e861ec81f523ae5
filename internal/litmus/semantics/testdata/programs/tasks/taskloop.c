// libomp divides a taskloop evenly, unless its grain size is strict.
// Prints: "1 2 3 4 1 2 3 1 2 3 / 1 2 3 1 2 3 1 2 3 1 / 1 2 3 4 5 1 2 3 4 5 / 9"
#include <stdio.h>
int place[3][10];
int main(void) {
  int n = 0, last;
#pragma omp parallel master
  {
#pragma omp taskloop grainsize(3) firstprivate(n)
    for (int i = 0; i < 10; i++)
      place[0][i] = ++n;
#pragma omp taskloop grainsize(strict : 3) firstprivate(n) nogroup
    for (int i = 0; i < 10; i++)
      place[1][i] = ++n;
#pragma omp taskloop num_tasks(2) firstprivate(n) lastprivate(last)
    for (int i = 0; i < 10; i++) {
      place[2][i] = ++n;
      last = i;
    }
  }
  for (int i = 0; i < 30; i++)
    printf(i % 10 == 9 ? "%d / " : "%d ", place[i / 10][i % 10]);
  printf("%d\n", last);
}
