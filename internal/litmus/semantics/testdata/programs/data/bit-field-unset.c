// Undefined: it prints a value that is uninitialised
#include <stdio.h>
int main(void) {
  struct {
    int a : 4, unset : 6;
  } s;
  s.a = -3;
  printf("%d\n", s.unset);
}
