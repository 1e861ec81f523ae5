// A simd loop is vectorised even where others are not.
// Prints: what it does natively
// Level: -O2
#include <stdio.h>
int a[37];
short b[37];
int main(int argc, char **argv) {
  int sum = 0, largest = 0, any = 0;
#pragma omp simd
  for (int i = 0; i < 37; i++)
    b[36 - i] = (i * argc % 7 > 2 ? i : -i) * 1.5f;
#pragma omp simd reduction(+ : sum) reduction(max : largest) reduction(|| : any)
  for (int i = 0; i < 36 + argc; i++) {
    a[i] = b[i] * b[i];
    sum += b[i];
    largest = a[i] > largest ? a[i] : largest;
    any = any || b[i] == 6;
  }
  printf("%d %d %d %d\n", sum, largest, any, a[5]);
}
