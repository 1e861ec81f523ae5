// The state of the CPU device, which runs a grid's threads one at a time.
#pragma once

#include <stddef.h>
#include <string.h>

#include "fiber.h"
#include "grid.h"

enum {
  MAX_RESIDENT = 32, // blocks that can wait for one another
  MAX_FEATURES = 1 << 16,
};

// An Epoch identifies an access: when, by which thread, of what kind, at which site.
typedef u64 Epoch;
enum { TIME_SHIFT = 38, THREAD_SHIFT = 18 };
HOT u32 time_of(Epoch epoch) { return epoch >> TIME_SHIFT; }
HOT u32 thread_of(Epoch epoch) { return epoch >> THREAD_SHIFT & (MAX_THREADS - 1); }
HOT Epoch epoch_at(u32 time) { return (Epoch)time << TIME_SHIFT; }

// A Cell shadows one granule. Time only grows, so cells need no clearing between cases.
typedef struct {
  Epoch write, reads[2];
} Cell;

typedef struct __attribute__((aligned(128))) { // a power of two, to index by a shift
  u8 *base;
  u64 size;
  Cell *shadow;
  Epoch born;    // a cell with an older write has not been written
  Epoch settled; // older accesses happen before all that are to come
  const Argument *argument;
  u64 extent, changed; // kept only while tracing
  bool tracked;        // reads leave no trace until the kernel is seen to write the object
  bool written_before;
  bool lazy; // its content is made up on first touch
} Object;

// A Fiber is a stack, and the thread that is running on it. A barrier touches only
// its first cache line.
typedef struct __attribute__((aligned(64))) Fiber {
  Context context;
  struct Fiber *next;
  Epoch identity; // the thread's part of its epochs
  u32 thread;     // within its block
  u32 acquired, polls, local_count;
  u32 skipped; // the barrier that it has branched around since it last waited at one
  bool sampling, fenced;

  u32 site, operation, mask, selector, bounds; // of the warp operation that it waits at
  u64 value, result;
  u8 *stack;
  Local *locals;
} Fiber;

typedef struct {
  Fiber *first, **end;
} Queue;

typedef struct {
  u32 alive, waiting, asking;  // lanes; those asking want the active mask
  u32 all_synced, last_synced; // times
  Fiber *lanes[WARP];
  u32 synced[WARP][WARP]; // when each lane last heard from each other one
} Warp;

typedef struct {
  u32 index[3], first_thread;
  u32 started, alive, at_barrier, votes, barrier_site, barrier_thread;
  u32 skipped_site, skipped_thread; // of a thread that went around a barrier and exited
  u64 tally;                        // of the last barrier
  bool barrier_aligned, running;
  u32 born, barrier_time, acquired, acquired_by_all, idle_rounds;
  Queue ready, barrier, polling;
  u8 *shared;
  Warp warps[MAX_BLOCK / WARP];
} Block;

typedef struct {
  // The running thread.
  Epoch epoch;
  bool sampling; // whether its warp gives feedback
  Fiber *fiber;
  Block *block;

  // The case.
  Launch launch;
  u32 now;
  i64 fuel, iteration_limit;
  u64 work;
  bool tracing, restart, printing;
  u64 trace;
  Fault fault, warning;
  Grid grid;
} Run;

extern Run run;
extern Object objects[1 << 16];
extern Block blocks[MAX_RESIDENT];

// case.c
extern u8 parameters[];
void *reserve(size_t bytes);
void run_once(const Launch *launch);
void attach_shared(Block *block);

// feedback.c
void clear_features(void);
const u32 *collect_features(void);
void note_access(u32 feature, u64 address, u32 size);
extern u64 comparisons[][2];

// garbage.c
void begin_garbage(void);
u64 garbage(Fault origin);
void note_output(Object *object, u64 offset);
void check_garbage(const Launch *launch, bool thorough);
bool garbage_was_read(void);

// grid.c
void index_threads(void);
Actor actor_of(u32 site, u32 thread);

// print.c
extern char printed[];
extern u64 printed_bytes;

// memory.c
const u8 *peek(u64 pointer, u64 size);

// race.c
u32 tick(void);
void forget_fences(void);
bool happens_before(Epoch earlier);
void conflict(Epoch earlier, Epoch access, const Object *object, u64 offset, bool same_value);
void acquire(Epoch write);

// schedule.c
void run_grid(void);
Fault fault_here(FaultKind kind, u32 site);
_Noreturn void stop(Fault fault);
void add_work(u64 work);
void make_ready(Fiber *fiber);
void suspend(void);
void poll(void);

// warp.c
void complete_without_the_exited(Warp *warp);
bool answer_active_masks(void);
_Noreturn void report_stuck_warp(void);
