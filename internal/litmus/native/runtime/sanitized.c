// The main of an executable for ThreadSanitizer. It takes irsift_run's numbers, and prints the
// outcomes' bytes.

#include "runtime.c"

#include <stdio.h>

enum { TEAM = 1, SEED, LIMIT, BUDGET, WIDTH, ARGUMENT_COUNT };

static uint64_t number(const char *text) { return strtoull(text, NULL, 10); }

int main(int argc, char **argv) {
  if (argc != ARGUMENT_COUNT)
    return EXIT_FAILURE;
  int64_t limit = number(argv[LIMIT]);
  int64_t width = number(argv[WIDTH]);
  size_t outcome_size = width * sizeof(int64_t);
  int64_t *outcomes = calloc(limit, outcome_size);
  if (!outcomes)
    return EXIT_FAILURE;
  int64_t done = irsift_run(number(argv[TEAM]), number(argv[SEED]), limit, number(argv[BUDGET]),
                            width, outcomes);
  fwrite(outcomes, outcome_size, done, stdout);
  return EXIT_SUCCESS;
}
