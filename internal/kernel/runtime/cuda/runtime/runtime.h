// The state of the GPU device. It needs sm_70, where the lanes of a warp can wait
// for one another from different places.
#pragma once

#include "grid.h"
#include "mailbox.h"

#define NOINLINE __attribute__((noinline))
#define ALL_LANES 0xffffffffu

// Relaxed atomics, for what several threads touch between two barriers.
#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELAXED)
#define ADD(place, value) __atomic_fetch_add(&(place), value, __ATOMIC_RELAXED)
#define OR(place, value) __atomic_fetch_or(&(place), value, __ATOMIC_RELAXED)

// Every object is in the arena, a logical block's shared memory too. So a case may
// have any amount of that, whatever the harness was launched with.
typedef struct __attribute__((aligned(16))) {
  u8 *base;
  u64 size;
  u32 stride; // between the copies of a shared variable, one for each physical block
  u32 read_only;
  u8 *written;       // a flag for each byte, under INSPECT
  const u8 *content; // which repeats to fill it, or else zeros do
  u64 content_bytes;
} Object;

// A Plan is what stays fixed while a case runs.
typedef struct {
  Ticket ticket;
  Batch batch;
  Launch launch;
  Grid grid;
  const Launch *request; // a copy in device memory
  Object *objects;
  u32 *features;
  u64 *operands; // two for each comparison
  Local *locals;
  u8 *shared;
  u32 object_count, shared_bytes, team, too_large;
  u64 used, began;
} Plan;

// A Case starts its part of the arena.
typedef struct {
  Plan plan;
  Report report;
  u32 stopped; // by the first fault
} Case;

typedef struct {
  u64 iterations; // of loops
  u32 index;      // x, y and z, in AXIS_BITS each
  u32 stack_top;  // the stack pointer when it started
  uint16_t local_count;
  u8 depth;    // of calls
  bool polled; // whether it has read anything that another thread may be writing
} Thread;

enum { AXIS_BITS = 11 };

// A Block is a physical block, and the logical one that it is running.
typedef struct {
  Plan plan;
  Case *current;
  u32 rank; // in the case's team
  u32 index[3];
  Thread threads[MAX_BLOCK];
} Block;

static Block __attribute__((address_space(3), loader_uninitialized)) shared_memory;
static Block *const block = (Block *)&shared_memory;
static const Plan *const plan = (const Plan *)&shared_memory;

// A logical thread runs on the physical one with its number.
HOT u32 thread_number(void) { return __nvvm_read_ptx_sreg_tid_x(); }
HOT u32 thread_count(void) { return __nvvm_read_ptx_sreg_ntid_x(); }
HOT u32 lane_number(void) { return thread_number() % WARP; }
HOT bool is_leader(void) { return thread_number() == 0; }
HOT Thread *self(void) { return &block->threads[thread_number()]; }
HOT bool gives_feedback(void) { return plan->grid.watched_warps >> thread_number() / WARP & 1; }
HOT u64 now(void) { return __nvvm_read_ptx_sreg_globaltimer(); }

// Stacks grow downwards. clang has no builtin for this intrinsic.
void *save_stack(void) __asm__("llvm.stacksave.p0");
HOT u32 stack_pointer(void) { return (u64)save_stack(); }

// Shares out a loop over the threads of the block.
#define for_each_index(i, count) for (u64 i = thread_number(); i < (count); i += thread_count())

// Waits for every physical thread of the block, and counts the true votes. It is
// the only barrier used, and not an aligned one, so threads may come from anywhere.
HOT u32 count_votes(bool vote) {
  u32 count;
  __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; barrier.red.popc.u32 %0, 0, p; }"
                   : "=r"(count)
                   : "r"((u32)vote)
                   : "memory");
  return count;
}

HOT void sync_block(void) { count_votes(false); }

// Ends the logical thread. It must be inlined into the kernel, where build.go makes it a return.
_Noreturn void irsift_abandon(void);

// case.c
void lay_out(const Job *job, Case *current);
void fill_case(u32 rank, u32 team);
void fill(void *memory, u64 bytes, const u8 *content, u64 content_bytes, u32 rank, u32 team);

// feedback.c
void note_access(u32 feature, u64 pointer, u32 size);

// grid.c
Fault *fail(FaultKind kind, u32 site);
void irsift_loop(u32 site);
void run_blocks(void);

// queue.c
bool take_ticket(const Job *job, Ticket *ticket);

// report.c
void report_case(const Job *job);

// sync.c
void yield_to_warp(void);
void wait_for_block_to_exit(void);
