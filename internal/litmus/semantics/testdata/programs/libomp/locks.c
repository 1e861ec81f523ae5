// A nestable lock counts, and a test of a lock fails while another thread holds it.
// Prints: "4 1" "4 2"
#include <omp.h>
#include <stdio.h>
int main(void) {
  omp_nest_lock_t nest;
  omp_lock_t lock;
  int depths = 0, entered = 0;
  omp_init_nest_lock(&nest);
  omp_init_lock(&lock);
#pragma omp parallel
  {
    omp_set_nest_lock(&nest);
    int depth = omp_test_nest_lock(&nest);
    omp_unset_nest_lock(&nest);
    depths += depth;
    omp_unset_nest_lock(&nest);
    if (omp_test_lock(&lock)) {
      entered++;
      omp_unset_lock(&lock);
    }
  }
  printf("%d %d\n", depths, entered);
}
