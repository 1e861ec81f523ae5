// Lines the threads up, and delays them at random.
//
// Nothing here may order the accesses under test. The start and the end of a region order them
// already; in between, the threads use only relaxed loads and stores, since on x86 even a
// relaxed update is a fence.

#include "runtime.h"

static struct {
  _Alignas(LINE) uint64_t arrived; // the last spin barrier that it came to
  uint64_t realigned;
  _Alignas(LINE) uint64_t random;
  bool waited; // at its last spin barrier
  int team;    // its size, in the outermost region
  // Of the last group that started by the clock: the nanoseconds for each execution, and how many
  // began late.
  int64_t busy, late;
} threads[MAX_TEAM];

enum { SPIN_LIMIT = 20000 }; // polls, after which the awaited thread may well have no core

static bool oversubscribed;

// Returns the thread's number, or -1 if its team is too large for this file. libomp is slow to say
// more.
static int thread_index(void) {
  int self = omp_get_thread_num();
  return self < MAX_TEAM && threads[self].team <= MAX_TEAM ? self : -1;
}

static void seed_threads(uint64_t seed) {
  for (int i = 0; i < MAX_TEAM; i++)
    threads[i].random = seed + (uint64_t)i * 0x9e3779b97f4a7c15u;
}

static uint64_t next_random(int thread) {
  uint64_t *state = &threads[thread % MAX_TEAM].random;
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  return *state >> 33;
}

static int64_t nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void spin(uint64_t turns) {
  while (turns--)
    __asm__ volatile("");
}

// Waits for the whole team. Without it the first thread is done before the second wakes.
static void spin_barrier(int self, uint64_t barrier) {
  int team = threads[self].team;
  if (threads[self].arrived == barrier)
    return;
  __atomic_store_n(&threads[self].arrived, barrier, __ATOMIC_RELEASE);
  int spins_left = team > core_count ? 0 : SPIN_LIMIT;
  for (int other = 0; other < team; other++) {
    while (__atomic_load_n(&threads[other].arrived, __ATOMIC_ACQUIRE) < barrier) {
      if (spins_left > 0)
        spins_left--;
      else
        sched_yield();
    }
  }
  threads[self].waited = spins_left != SPIN_LIMIT;
}

// Follows a spin barrier or one of libomp's. The last to come leaves first, by the time that a
// cache line takes to reach the others, so it is held back. By how much depends on the machine, so
// that is random.
static void stagger(int self, bool waited) {
  uint64_t random = next_random(self);
  uint64_t longest = 15;
  if (!waited)
    longest = random % 8 ? 255 : 1023;
  spin((random >> 8) & longest);
}

void irsift_stagger(void) { stagger(omp_get_thread_num(), false); }

// Starts an execution at its time, or now and then within a period of that. Returns when it did.
static int64_t start_at(int self, int64_t now, int64_t due, int64_t period) {
  uint64_t random = next_random(self);
  if (random % 32 == 0)
    due += (random >> 8 & 255) * period / 256;
  while (now < due)
    now = nanoseconds();
  spin((random >> 16) % 16);
  return now;
}

// Lines the threads up again, once in a fork, after a slow call of libomp. It gives up on
// one that does not come, which may be waiting for this one.
static void realign(int self, uint64_t fork) {
  int team = threads[self].team;
  if (threads[self].realigned == fork || team > core_count)
    return;
  __atomic_store_n(&threads[self].realigned, fork, __ATOMIC_RELAXED);
  int spins_left = SPIN_LIMIT;
  for (int other = 0; other < team; other++)
    while (spins_left > 0 && __atomic_load_n(&threads[other].realigned, __ATOMIC_RELAXED) != fork)
      spins_left--;
  stagger(self, spins_left != SPIN_LIMIT);
}

// Comes before each atomic access of the jittered variant, to reach
// interleavings that the program's own timing never would.
void irsift_jitter(void) {
  uint64_t random = next_random(omp_get_thread_num());
  if (oversubscribed && random % 3 == 0) {
    sched_yield();
    return;
  }
  unsigned bits = (random >> 2) % 12; // so that short delays are as likely as long ones
  spin((random >> 8) & ((1u << bits) - 1));
}
