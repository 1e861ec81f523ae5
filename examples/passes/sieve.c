// Loops: sieves the primes below 5,000, and counts the gaps between them.
#include <stdio.h>

enum { LIMIT = 5000, WIDEST = 40 };

int main(void) {
  static char composite[LIMIT];
  int gaps[WIDEST] = {0};
  for (int prime = 2; prime * prime < LIMIT; prime++)
    if (!composite[prime])
      for (int multiple = prime * prime; multiple < LIMIT; multiple += prime)
        composite[multiple] = 1;

  int last = 2, count = 1;
  for (int n = 3; n < LIMIT; n += 2) {
    if (composite[n])
      continue;
    if (n - last < WIDEST)
      gaps[n - last]++;
    last = n;
    count++;
  }
  printf("%d primes, the last %d\n", count, last);
  for (int gap = 1; gap < WIDEST; gap++)
    if (gaps[gap])
      printf("gap %d: %d\n", gap, gaps[gap]);
  return 0;
}
