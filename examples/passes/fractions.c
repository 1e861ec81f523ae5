// Calls: sums series exactly, through many small functions.
#include <stdio.h>

typedef struct {
  long above, below;
} Fraction;

static long magnitude(long n) { return n < 0 ? -n : n; }
static long gcd(long a, long b) { return b ? gcd(b, a % b) : magnitude(a); }

static Fraction fraction(long above, long below) {
  long common = below < 0 ? -gcd(above, below) : gcd(above, below);
  return (Fraction){above / common, below / common};
}

static Fraction whole(long n) { return fraction(n, 1); }
static Fraction negate(Fraction a) { return fraction(-a.above, a.below); }
static Fraction invert(Fraction a) { return fraction(a.below, a.above); }

static Fraction add(Fraction a, Fraction b) {
  return fraction(a.above * b.below + b.above * a.below, a.below * b.below);
}

static Fraction multiply(Fraction a, Fraction b) {
  return fraction(a.above * b.above, a.below * b.below);
}

static Fraction subtract(Fraction a, Fraction b) { return add(a, negate(b)); }
static Fraction divide(Fraction a, Fraction b) { return multiply(a, invert(b)); }
static void show(const char *name, Fraction a) { printf("%s %ld/%ld\n", name, a.above, a.below); }

int main(void) {
  Fraction harmonic = whole(0), root = whole(1);
  for (int n = 1; n <= 15; n++)
    harmonic = add(harmonic, invert(whole(n)));
  for (int n = 0; n < 3; n++)
    root = divide(add(root, divide(whole(2), root)), whole(2));
  show("harmonic", harmonic);
  show("root of two", root);
  show("its error", subtract(multiply(root, root), whole(2)));
  return 0;
}
