// Gives each thread a core of its own.

#include "runtime.h"

static cpu_set_t allowed;
static bool taken[CPU_SETSIZE];
static int core_count;

static void find_cores(void) {
  sched_getaffinity(0, sizeof allowed, &allowed);
  core_count = CPU_COUNT(&allowed);
  memset(taken, 0, sizeof taken);
}

// Starts from the core that the scheduler chose, which knows what other processes are using.
static void pin(int32_t *global_thread, int32_t *thread, void *shared) {
  (void)global_thread;
  (void)thread;
  (void)shared;
  unsigned first = sched_getcpu();
  for (unsigned i = 0; i < CPU_SETSIZE; i++) {
    unsigned core = (first + i) % CPU_SETSIZE;
    if (CPU_ISSET(core, &allowed) && !__atomic_test_and_set(&taken[core], __ATOMIC_RELAXED)) {
      cpu_set_t alone = {0};
      CPU_SET(core, &alone);
      sched_setaffinity(0, sizeof alone, &alone);
      return;
    }
  }
}

static void unpin(int32_t *global_thread, int32_t *thread, void *shared) {
  (void)global_thread;
  (void)thread;
  (void)shared;
  sched_setaffinity(0, sizeof allowed, &allowed);
}

static void on_every_thread(Region *region) {
  static struct {
    int32_t flags[4];
    const char *source;
  } nowhere = {{0, 2}, ";unknown;unknown;0;0;;"}; // an ident_t, as a compiler writes it
  __kmpc_fork_call(&nowhere, 1, region, NULL);
}
