// Says, as a program ends, how many instructions its blocks have counted.
#include <stdio.h>

extern unsigned long long irsift_executed;

// The lowest priority that a program may have runs last.
__attribute__((destructor(101))) static void report(void) {
  dprintf(2, "\nirsift: executed %llu\n", irsift_executed);
}
