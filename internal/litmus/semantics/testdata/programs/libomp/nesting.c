// A nested region has one thread until the program allows more levels. Control variables belong to their region.
// Prints: what it does natively
#include <omp.h>
#include <stdio.h>
void show(void) {
  if (omp_get_thread_num() == 0 && omp_get_ancestor_thread_num(1) < 1)
    printf("%d %d %d %d %d %d %d\n", omp_get_num_threads(), omp_get_level(), omp_get_active_level(), omp_in_parallel(),
           omp_get_team_size(1), omp_get_max_threads(), omp_get_max_active_levels());
}
int main(int argc, char **argv) {
  show();
#pragma omp parallel if (argc > 1)
  {
    omp_set_num_threads(3);
#pragma omp parallel
    show();
  }
  for (int levels = 1; levels < 3; levels++) {
    omp_set_max_active_levels(levels);
#pragma omp parallel
#pragma omp parallel
    show();
  }
}
