// Undefined: it prints a value that is uninitialised
#include <stdio.h>
int main(void) {
  int x;
  printf("%d\n", x);
}
