// Each thread has a copy, which copyin and copyprivate fill, and which lasts from one region to the next.
// Prints: "5 7 5 7 12 12"
#include <omp.h>
#include <stdio.h>
int kept = 1, seen[6];
#pragma omp threadprivate(kept)
int main(void) {
  kept = 5;
#pragma omp parallel copyin(kept)
  seen[omp_get_thread_num()] = kept += 2 * omp_get_thread_num();
#pragma omp parallel
  {
    seen[2 + omp_get_thread_num()] = kept;
#pragma omp single copyprivate(kept)
    kept = 12;
    seen[4 + omp_get_thread_num()] = kept;
  }
  for (int i = 0; i < 6; i++)
    printf("%d ", seen[i]);
}
