// Optimised code loads ahead of a condition, which is no race while the value is not used.
// Prints: "3"
// Level: -O2
#include <omp.h>
#include <stdio.h>
int values[2] = {1, 2}, picks[2] = {1, 1}, other;
int main(void) {
  int sum = 0;
#pragma omp parallel reduction(+ : sum)
  {
    int i = omp_get_thread_num();
    int own = values[i];
    sum += picks[i] ? own : other;
#pragma omp master
    other = 5;
  }
  printf("%d\n", sum);
}
