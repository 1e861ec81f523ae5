// A failed assertion loses what was not flushed.
// Prints: "kept", 134
#include <assert.h>
#include <stdio.h>
int main(int argc, char **argv) {
  puts("kept");
  fflush(stdout);
  puts("lost");
  assert(argc != 1 || argv[1]);
}
