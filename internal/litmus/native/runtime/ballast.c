// Keeps a thread's stores in its store buffer for longer, while its loads go ahead.
//
// On x86 stores leave that buffer in order, so those of an execution wait behind earlier ones to
// lines that no cache holds. This is only timing, and orders nothing.

#include "runtime.h"

enum { BALLAST_LINES = 2 }; // more cost as much time as they gain

// A thread's lines for a group of executions.
typedef struct {
  _Alignas(LINE) char lines[BALLAST_LINES][MAX_GROUP][LINE];
} Ballast;

// Out of order, or the processor would fetch the lines ahead.
static char *ballast_line(Ballast *ballast, int execution, int line) {
  return ballast->lines[line][execution * 109 % MAX_GROUP];
}

static void evict_line(const char *line) {
#ifdef __x86_64__
  __builtin_ia32_clflush(line);
#else
  (void)line; // later stores may overtake here, so a slow one would hold nothing back
#endif
}

static void evict_ballast(Ballast *ballast, int executions) {
  for (int i = 0; i < executions; i++)
    for (int line = 0; line < BALLAST_LINES; line++)
      evict_line(ballast_line(ballast, i, line));
}

static void store_ballast(Ballast *ballast, int execution) {
  for (int line = 0; line < BALLAST_LINES; line++)
    *(volatile char *)ballast_line(ballast, execution, line) = 1;
}
