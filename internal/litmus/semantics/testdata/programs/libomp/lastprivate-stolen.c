// clang copies out after a thread's last chunk, but libomp's flag is about each chunk, and a thread may steal
// another after the loop's last. So 2 is right, and -1 is what clang 22 also allows.
// Prints: "-1" "2"
#include <stdio.h>
int main(void) {
  int x = -1;
#pragma omp parallel for lastprivate(x) schedule(dynamic)
  for (int i = 0; i < 3; i++)
    x = i;
  printf("%d\n", x);
}
