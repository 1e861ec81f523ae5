// The store-buffer delay keeps a thread's stores in its store buffer for longer, while its loads go
// ahead.
//
// On x86 stores leave that buffer in order, so those of an execution wait behind earlier ones to
// lines that no cache holds. This is only timing, and orders nothing.

#include "runtime.h"

enum { DELAY_LINES = 2 }; // more cost as much time as they gain

// A thread's lines for a group of executions.
typedef struct {
  _Alignas(LINE) char lines[DELAY_LINES][MAX_GROUP][LINE];
} DelayLines;

// Out of order, or the processor would fetch the lines ahead.
static char *delay_line(DelayLines *delay, int execution, int line) {
  return delay->lines[line][execution * 109 % MAX_GROUP];
}

static void evict_line(const char *line) {
#ifdef __x86_64__
  __builtin_ia32_clflush(line);
#else
  (void)line; // later stores may overtake here, so a slow one would hold nothing back
#endif
}

static void evict_delay_lines(DelayLines *delay, int executions) {
  for (int i = 0; i < executions; i++)
    for (int line = 0; line < DELAY_LINES; line++)
      evict_line(delay_line(delay, i, line));
}

static void delay_stores(DelayLines *delay, int execution) {
  for (int line = 0; line < DELAY_LINES; line++)
    *(volatile char *)delay_line(delay, execution, line) = 1;
}
