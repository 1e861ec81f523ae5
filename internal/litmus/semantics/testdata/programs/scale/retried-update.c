// An update that is a loop of compare-and-swaps happens in every order, though its failures are not followed.
// Prints: "0" "4" "8"
// Team: 3
#include <omp.h>
#include <stdio.h>
int main(void) {
  int x = 0, own[3] = {1, 2, 3};
#pragma omp parallel
  {
    int mine = own[omp_get_thread_num()];
#pragma omp atomic
    x = mine * 2 - x;
  }
  printf("%d\n", x);
}
