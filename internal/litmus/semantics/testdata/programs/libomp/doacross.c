// An iteration waits for the one that it names, if there is one.
// Prints: "20"
#include <stdio.h>
int a[4][4] = {{1, 1, 1, 1}, {1}, {1}, {1}};
int main(void) {
#pragma omp parallel for ordered(2) schedule(static, 1)
  for (int i = 1; i < 4; i++)
    for (int j = 1; j < 4; j++) {
#pragma omp ordered doacross(sink : i - 1, j)
      a[i][j] = a[i - 1][j] + a[i][j - 1];
#pragma omp ordered doacross(source :)
    }
  printf("%d\n", a[3][3]);
}
