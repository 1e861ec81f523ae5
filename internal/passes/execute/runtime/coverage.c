// Says, as a program ends, how many of the blocks that clang has instrumented it entered.
#include <stdbool.h>
#include <stdio.h>

static const bool *first;
static const bool *end;

void __sanitizer_cov_bool_flag_init(const bool *start, const bool *stop) {
  first = start;
  end = stop;
}

__attribute__((destructor)) static void report(void) {
  long entered = 0;
  for (const bool *block = first; block < end; block++)
    entered += *block;
  dprintf(2, "\nirsift: entered %ld of %ld\n", entered, (long)(end - first));
}
