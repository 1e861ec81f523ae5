// The threads, warps and blocks that are running.
#pragma once

#include "fiber.h"
#include "order.h"

enum { MAX_RESIDENT = 32 }; // blocks that can wait for one another

// A Fiber is a stack, and the thread that is running on it. A barrier touches only
// its first cache line.
typedef struct __attribute__((aligned(64))) Fiber {
  Context context;
  struct Fiber *next;
  u32 thread; // within its block
  u32 polls, local_count;
  u32 skipped; // the barrier that it has branched around since it last waited at one
  u16 barrier_site;
  bool is_aligned; // that barrier
  u32 last_site;   // of an atomic or volatile access
  bool sampling;

  u32 operation, mask; // of the warp operation that it waits at
  u64 last_pointer;    // of last_site
  u8 *stack;
  Local *locals;
} Fiber;

typedef struct {
  Fiber *first, **end;
} Queue;

HOT void clear(Queue *queue) {
  queue->first = 0;
  queue->end = &queue->first;
}

HOT void push(Queue *queue, Fiber *fiber) {
  fiber->next = 0;
  *queue->end = fiber;
  queue->end = &fiber->next;
}

// The operations of a lane that waits for its warp at a matrix operation, and with its number added
// at a named barrier.
enum { AT_MATRIX = REDUCE_XOR + 1, AT_BARRIER };

typedef struct {
  u32 alive, waiting, asking; // lanes; those asking want the active mask
  Fiber *lanes[WARP];
  LaneOperands operands;
} Warp;

struct Block {
  // order.c keeps these.
  u32 position, index[3]; // its place in the order in which blocks start, and in the grid
  u32 watched_warps;      // those that give feedback
  u32 born, barrier_time;
  u8 *shared;
  WarpTimes warp_times[MAX_BLOCK / WARP];

  u32 started, alive, at_barrier, votes, barrier_site, barrier_thread;
  u32 skipped_site, skipped_thread; // of a thread that went around a barrier and exited
  u64 tally;                        // of the last barrier
  bool has_parted;                  // whether threads have waited at different barriers
  Actor parted[2];                  // the first two that did
  u32 alive_at_parting;
  bool barrier_aligned, running, has_polled;
  u32 idle_rounds;
  Queue ready, barrier, polling;
  Queue delayed; // by a switch, until no other thread of the block can move
  Warp warps[MAX_BLOCK / WARP];
};

extern Block blocks[MAX_RESIDENT];

// A Variation departs from the schedule of a launch.
typedef struct {
  bool is_reversed;  // threads and blocks start in the opposite order
  u32 seed;          // of the switches at atomics and fences; with zero there are none
  u64 switch_points; // about how many the launch will come to
} Variation;

// schedule.c
// Both ways of running a grid start with this.
void begin_launch(void);
void run_grid(void);
void make_ready(Fiber *fiber);
void make_all_ready(Queue *queue);
void suspend(void);
void irsift_loop(u32 site);
// Comes before each atomic or volatile access, and may let other threads run.
void yield_at_strong_access(u64 pointer, u32 use, u32 site);
// Marks a switch point, at which a Variation may let other threads run.
void offer_switch(void);
// Applies to all launches from now on.
void vary_schedule(Variation variation);
bool schedule_is_varied(void);
// These two describe the last launch. The order of threads matters if any got an atomic's value.
u64 count_switch_points(void);
bool schedule_matters(void);
// Tells whether the last run used the result of an atomic update that is no compare-and-swap.
bool tickets_were_drawn(void);

// barrier.c
void reset_barriers(Block *block);
u64 irsift_named_barrier(u32 site, BarrierFlags flags, u32 number, u32 threads, u32 vote);
// Takes the living lanes of a warp, once all of them have come to a named barrier.
void arrive_at_barrier(u32 number, Warp *warp, u32 group);
// Releases the barriers that waited only for a thread that has exited.
void go_on_without(Block *block, const Fiber *exited);
_Noreturn void report_stuck_barrier(void);

// warp.c
u64 irsift_warp(u32 site, u32 operation, u32 mask, u64 value, u32 selector, u32 bounds);
void complete_without_the_exited(Warp *warp);
bool answer_active_masks(void);
// Reports why no thread of the running block can move.
_Noreturn void report_stuck_block(void);
