// Runs a litmus program many times, and makes its rare outcomes common.
//
// Nothing here may order the accesses under test, so the threads communicate
// only by relaxed loads and stores: on x86 even a relaxed update is a fence.

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// Declared here because a borrowed clang may have no omp.h.
int omp_get_level(void);
int omp_get_num_procs(void);
int omp_get_num_threads(void);
int omp_get_thread_num(void);
void omp_set_dynamic(int);
void omp_set_max_active_levels(int);
void omp_set_num_threads(int);
void kmp_set_blocktime(int);

// Added to the program by harness.go: calls main and stores what it returns.
void irsift_observe(int64_t *outcome);

enum {
  LINE = 128, // two cache lines, which x86 fetches in pairs
  MAX_TEAM = 64,
  MAX_CELLS = 32,
  MEETING_PATIENCE = 20000, // spins; an absent thread must not cause a hang
};

static struct {
  _Alignas(LINE) uint64_t arrived; // the last execution in which it came to the meeting
  _Alignas(LINE) uint64_t random;
} threads[MAX_TEAM];

static _Alignas(LINE) char arena[1 << 20];
static size_t arena_used;
static const void *cells[MAX_CELLS];
static int cell_count;
static uint64_t execution;
static bool oversubscribed;

static uint64_t next_random(int thread) {
  uint64_t *state = &threads[thread % MAX_TEAM].random;
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  return *state >> 33;
}

static void spin(uint64_t turns) {
  while (turns--)
    __asm__ volatile("");
}

// Notes memory that the threads will share, so that each can preload it.
void irsift_cell(const void *address) {
  if (cell_count < MAX_CELLS && omp_get_level() == 0)
    cells[cell_count++] = address;
}

// Gives each cell its own cache line. With two on one line, their stores would
// become visible together.
void *irsift_malloc(size_t size) {
  if (omp_get_level() > 0 || size >= sizeof arena - arena_used)
    return malloc(size);
  char *cell = memset(arena + arena_used, 0, size);
  arena_used += (size / LINE + 1) * LINE;
  irsift_cell(cell);
  return cell;
}

void irsift_free(void *address) {
  if ((uintptr_t)address - (uintptr_t)arena >= sizeof arena)
    free(address);
}

// Comes before each atomic access of the jittered variant, to reach
// interleavings that the program's own timing never would.
void irsift_jitter(void) {
  uint64_t random = next_random(omp_get_thread_num());
  if (oversubscribed && random % 3 == 0)
    sched_yield();
  else
    spin((random >> 8) % (1u << (random >> 2) % 13));
}

// Comes at the start of worksharing. Without it the first thread is done before
// the second wakes. The preload makes loads fast while stores are slow, which
// is when they are reordered.
void irsift_meet(void) {
  int self = omp_get_thread_num(), team = omp_get_num_threads();
  if (omp_get_level() != 1 || team > MAX_TEAM || threads[self].arrived == execution)
    return;
  for (int i = 0; i < cell_count; i++)
    __builtin_prefetch(cells[i]);
  __atomic_store_n(&threads[self].arrived, execution, __ATOMIC_RELAXED);
  int patience = oversubscribed ? 0 : MEETING_PATIENCE;
  for (int other = 0; other < team; other++)
    while (patience > 0 && __atomic_load_n(&threads[other].arrived, __ATOMIC_RELAXED) != execution)
      patience--;
  // The range that lines the threads up depends on how far apart their cores are.
  spin(next_random(self) % (64u << execution % 6));
}

static int64_t nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

// Runs up to limit executions, fewer once budget nanoseconds have passed, and
// returns their number. Each stores width values in outcomes.
int64_t irsift_run(int64_t team, uint64_t seed, int64_t limit, int64_t budget, int64_t width,
                   int64_t *outcomes) {
  omp_set_dynamic(0);
  omp_set_num_threads((int)team);
  omp_set_max_active_levels(team > 1); // so that a num_threads clause cannot undo a team of one
  kmp_set_blocktime(2);                // idle threads would otherwise spin for 200 ms
  oversubscribed = team > omp_get_num_procs();
  for (int i = 0; i < MAX_TEAM; i++)
    threads[i].random = seed + (uint64_t)i * 0x9e3779b97f4a7c15u;

  int64_t done = 0, deadline = nanoseconds() + budget;
  do {
    execution++;
    arena_used = 0;
    cell_count = 0;
    irsift_observe(outcomes + done * width);
  } while (++done < limit && nanoseconds() < deadline);
  return done;
}
