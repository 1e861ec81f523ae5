// A task runs at once under if(0), within a final task, and in a team of one.
// Prints: "1 2 3 1"
#include <omp.h>
#include <stdio.h>
int main(void) {
  int x = 0, y = 0, z = 0, in_final = 0;
#pragma omp task shared(z)
  z = 2;
  z++;
#pragma omp parallel master
  {
#pragma omp task if (0)
    x = 2;
    x--;
#pragma omp task final(1) untied
    {
#pragma omp task
      y = in_final = omp_in_final();
      y++;
    }
  }
  printf("%d %d %d %d\n", x, y, z, in_final);
}
