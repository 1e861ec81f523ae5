// long double keeps 64 bits, __float128 113, and __int128 does not wrap at 64.
// Prints: what it does natively
#include <math.h>
#include <stdio.h>
int main(void) {
  long double third = 1, big = 1ULL << 63;
  third /= 3;
  __float128 quad = third;
  quad = (quad * 3 - 1) * 0x1p70;
  __int128 square = -(__int128)big * 1000003;
  printf("%d %lu %g %.17g\n", third > 1.0 / 3, (unsigned long)(big + 1), (double)quad, sqrt((double)third));
  printf("%ld %ld %d\n", (long)(square >> 64), (long)(square % 1000), square < 0);
  unsigned __int128 large = -square;
  printf("%lu\n", (unsigned long)(__builtin_elementwise_sub_sat(large, large * 2) +
                                  __builtin_elementwise_sub_sat(large, large - 7)));
}
