// Counts of bits, rotations and checked arithmetic, at the edges of their types.
// Prints: what it does natively
#include <stdio.h>
int main(void) {
  unsigned values[] = {1, 0x80000000, 0x7fffffff, 0xffffffff, 0x10000};
  for (int i = 0; i < 5; i++) {
    unsigned x = values[i], u;
    int s;
    long l;
    printf("%d %d %x %x %x %x ", __builtin_clz(x), __builtin_ctz(x), __builtin_bswap32(x), __builtin_bitreverse32(x),
           __builtin_rotateleft32(x, i * 8), __builtin_rotateright32(x, i * 8));
    printf("%d %d %d ", __builtin_uadd_overflow(x, x, &u), __builtin_usub_overflow(x, 2, &u),
           __builtin_umul_overflow(x, x, &u));
    printf("%d %d %d %d\n", __builtin_sadd_overflow(x, x, &s), __builtin_ssub_overflow(0, x, &s),
           __builtin_smul_overflow(x, -1, &s), __builtin_smull_overflow((int)x, -(1L << 32), &l));
  }
}
