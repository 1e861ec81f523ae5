// An update of 16 bytes goes through libatomic, and none is lost.
// Prints: "2 4"
#include <stdio.h>
typedef struct {
  long a, b;
} Pair;
int main(void) {
  Pair shared = {0, 0};
#pragma omp parallel
  {
    Pair old, updated;
    __atomic_load(&shared, &old, __ATOMIC_RELAXED);
    do
      updated = (Pair){old.a + 1, old.b + 2};
    while (!__atomic_compare_exchange(&shared, &old, &updated, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
  }
  printf("%ld %ld\n", shared.a, shared.b);
}
