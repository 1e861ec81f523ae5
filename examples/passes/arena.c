// Memory: allocates first-fit from an arena, and joins free blocks again.
#include <stdio.h>

enum { WORDS = 256 };
// Each block starts with its size in words, negated while it is in use.
static int arena[WORDS];

static int allocate(int words) {
  int needed = words + 1;
  for (int at = 0; at < WORDS; at += arena[at] < 0 ? -arena[at] : arena[at]) {
    if (arena[at] < needed)
      continue;
    if (arena[at] > needed)
      arena[at + needed] = arena[at] - needed;
    arena[at] = -needed;
    for (int i = 1; i < needed; i++)
      arena[at + i] = 0;
    return at + 1;
  }
  return 0;
}

static void release(int address) {
  arena[address - 1] = -arena[address - 1];
  for (int at = 0; at < WORDS;) {
    int next = at + (arena[at] < 0 ? -arena[at] : arena[at]);
    if (arena[at] > 0 && next < WORDS && arena[next] > 0)
      arena[at] += arena[next];
    else
      at = next;
  }
}

int main(void) {
  int held[10] = {0}, refused = 0;
  arena[0] = WORDS;
  for (int round = 0; round < 200; round++) {
    int *slot = &held[round * 7 % 10];
    if (*slot)
      release(*slot);
    *slot = allocate(3 + round * round % 41);
    refused += !*slot;
  }
  for (int i = 0; i < 10; i++)
    printf("%d ", held[i]);
  printf("and %d refused\n", refused);
  return 0;
}
