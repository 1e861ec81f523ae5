// Any thread of the team may run a task.
// Prints: "0" "1"
#include <omp.h>
#include <stdio.h>
int main(void) {
#pragma omp parallel master
#pragma omp task
  printf("%d\n", omp_get_thread_num());
}
