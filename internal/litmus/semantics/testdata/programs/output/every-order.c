// One printf is indivisible, and the threads' come in any order.
// Prints: "0a 0b 1a 1b" "1a 1b 0a 0b"
#include <omp.h>
#include <stdio.h>
int main(void) {
#pragma omp parallel
  printf("%da %db\n", omp_get_thread_num(), omp_get_thread_num());
}
