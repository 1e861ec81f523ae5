// Calls: counts by plain, mutual and tail recursion.
#include <stdio.h>

static unsigned partitions(int sum, int largest) {
  if (sum == 0)
    return 1;
  if (sum < 0 || largest == 0)
    return 0;
  return partitions(sum - largest, largest) + partitions(sum, largest - 1);
}

static unsigned ends_in_one(int length);

// Strings of bits with no two ones in a row.
static unsigned ends_in_zero(int length) {
  return length == 1 ? 1 : ends_in_zero(length - 1) + ends_in_one(length - 1);
}

static unsigned ends_in_one(int length) { return length == 1 ? 1 : ends_in_zero(length - 1); }

static unsigned power(unsigned base, unsigned exponent, unsigned product) {
  if (exponent == 0)
    return product;
  return power(base * base % 9973, exponent / 2, exponent % 2 ? product * base % 9973 : product);
}

static void move_tower(int discs, int from, int to, int arrivals[3]) {
  if (discs == 0)
    return;
  move_tower(discs - 1, from, 3 - from - to, arrivals);
  arrivals[to]++;
  move_tower(discs - 1, 3 - from - to, to, arrivals);
}

int main(void) {
  int arrivals[3] = {0};
  move_tower(10, 0, 2, arrivals);
  printf("%u %u %u\n", partitions(25, 25), ends_in_zero(20) + ends_in_one(20), power(5, 1234, 1));
  printf("%d %d %d\n", arrivals[0], arrivals[1], arrivals[2]);
  return 0;
}
