// A thread that exits does so before or after another prints.
// Prints: "", 3 "late", 3
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
int main(void) {
#pragma omp parallel
  if (omp_get_thread_num() == 0)
    exit(3 + 256);
  else
    puts("late");
}
