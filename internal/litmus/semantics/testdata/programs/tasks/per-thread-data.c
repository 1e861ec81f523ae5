// Two tasks on one thread do not race, but the checker cannot tell.
// Unsupported: a task depends on which thread runs it
#include <omp.h>
int counts[2];
int main(void) {
#pragma omp parallel
#pragma omp task
  counts[omp_get_thread_num()]++;
}
