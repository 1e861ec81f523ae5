// Mixed: adds, multiplies and prints integers of many digits.
#include <stdint.h>
#include <stdio.h>

enum { LIMBS = 24, BASE = 1000000000 };
typedef struct {
  int length;
  uint32_t limb[LIMBS];
} Big;

static Big from(uint32_t small) { return (Big){1, {small}}; }

static void carry_into(Big *n, int place, uint64_t amount) {
  for (; amount && place < LIMBS; place++) {
    amount += n->limb[place];
    n->limb[place] = amount % BASE;
    amount /= BASE;
    if (place >= n->length)
      n->length = place + 1;
  }
}

static Big add(Big a, const Big *b) {
  for (int i = 0; i < b->length; i++)
    carry_into(&a, i, b->limb[i]);
  return a;
}

static Big multiply(const Big *a, const Big *b) {
  Big product = from(0);
  for (int i = 0; i < a->length; i++)
    for (int j = 0; j < b->length; j++)
      carry_into(&product, i + j, (uint64_t)a->limb[i] * b->limb[j]);
  return product;
}

static void print(const Big *n) {
  for (int i = n->length - 1; i >= 0; i--)
    printf(i == n->length - 1 ? "%u" : "%09u", n->limb[i]);
  putchar('\n');
}

int main(void) {
  Big factorial = from(1), older = from(0), newer = from(1);
  for (uint32_t n = 2; n <= 60; n++) {
    Big factor = from(n), sum = add(older, &newer);
    factorial = multiply(&factorial, &factor);
    older = newer;
    newer = sum;
  }
  print(&factorial);
  print(&newer);
  return 0;
}
