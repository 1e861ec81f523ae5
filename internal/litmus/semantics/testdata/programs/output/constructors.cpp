// Static objects are made before main or on first use, once, and destroyed in the opposite order.
// Prints: "+1 main +2 -2 -1", 4
#include <stdio.h>
struct Noisy {
  int id;
  Noisy(int id) : id(id) { printf("+%d ", id); }
  ~Noisy() { printf("-%d ", id); }
} first(1);
int main() {
  printf("main ");
  int *sum = new int(0);
#pragma omp parallel
  {
    static Noisy second(2);
#pragma omp atomic
    *sum += second.id;
  }
  int status = *sum;
  delete sum;
  return status;
}
