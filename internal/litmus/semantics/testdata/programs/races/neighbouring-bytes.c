// Bytes of one word are different locations.
// Prints: "513"
#include <omp.h>
#include <stdio.h>
int main(void) {
  union {
    char bytes[2];
    short both;
  } u;
#pragma omp parallel
  u.bytes[omp_get_thread_num()] = omp_get_thread_num() + 1;
  printf("%d\n", u.both);
}
