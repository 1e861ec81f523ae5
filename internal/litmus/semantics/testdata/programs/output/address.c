// An address differs from run to run.
// Unsupported: the address of @x
#include <stdio.h>
int x;
int main(void) { printf("%ld\n", (long)&x); }
