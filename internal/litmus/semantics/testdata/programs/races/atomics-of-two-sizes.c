// No model says what these may read of each other.
// Unsupported: atomic accesses of different sizes
#include <omp.h>
union {
  short half;
  int whole;
} u;
int main(void) {
#pragma omp parallel
  if (omp_get_thread_num())
    __atomic_store_n(&u.half, 1, __ATOMIC_RELAXED);
  else
    __atomic_store_n(&u.whole, 2, __ATOMIC_RELAXED);
}
