// Deadlock: waits for ever for a task
#include <omp.h>
int main(void) {
  omp_lock_t lock;
  omp_init_lock(&lock);
#pragma omp parallel master
  {
    omp_set_lock(&lock);
#pragma omp task
    omp_set_lock(&lock);
#pragma omp taskwait
  }
}
