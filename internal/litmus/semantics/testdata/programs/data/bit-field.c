// Setting a bit-field defines its bits, though the rest of the word is uninitialised.
// Prints: "-3 5"
#include <stdio.h>
int main(void) {
  struct {
    int a : 4, unset : 6;
    unsigned b : 9;
  } s;
  s.a = -3;
  s.b = 5;
  printf("%d %d\n", s.a, s.b);
}
