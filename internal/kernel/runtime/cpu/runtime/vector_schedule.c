// Runs the warps of a grid as vectors. Blocks run one after another, and the warps of a block take
// turns, each until it ends or comes to a barrier.

#include "vector.h"

enum {
  WARP_STACK_BYTES = 16 << 20,
  CHECK_EVERY = 1024, // iterations of a warp
  // An iteration of a warp costs about as much as this many of a thread.
  FEWEST_LANES = 4,
};

VectorWarp *vector_warp;

static VectorWarp vector_warps[MAX_BLOCK / WARP];
static Context vector_scheduler;
static u32 until_check;
static u64 warp_iterations, work_at_last_end;

// The barrier at which warps are waiting.
static struct {
  u32 site, threads, votes;
  u64 tally;    // of the last one
  bool skipped; // by a lane that has ended since
} vector_barrier;

// Any fault makes run_once try the fibers, so its kind does not matter.
COLD _Noreturn void give_up_vectors(void) { stop((Fault){.kind = WORKER_FAILURE}); }

ALWAYS_INLINE void irsift_vector_give_up_if(u32 condition) {
  if (unlikely(condition))
    give_up_vectors();
}

// Only the fibers print, and only a program needs them to.
ALWAYS_INLINE void irsift_vector_print(u32 mask) { irsift_vector_give_up_if(HOSTED && mask); }

// A hang is for the fibers to tell, since lanes in step can wait for one another for ever.
HOT void give_up_if_may_hang(void) {
  if (likely(run.work - work_at_last_end <= (u64)run.iteration_limit))
    return;
  if (!HOSTED || !has_written_more())
    give_up_vectors();
  work_at_last_end = run.work;
}

static NOINLINE void check_progress(void) {
  until_check = CHECK_EVERY;
  warp_iterations += CHECK_EVERY;
  give_up_if_may_hang();
  if (run.work < FEWEST_LANES * warp_iterations)
    give_up_vectors();
  add_work(0);
}

ALWAYS_INLINE void irsift_vector_loop(u32 mask) {
  run.work += __builtin_popcount(mask);
  if (unlikely(--until_check == 0))
    check_progress();
}

// Returns where the lanes find threadIdx.x, y or z.
ALWAYS_INLINE const u32 *irsift_vector_thread_index(u32 axis) {
  return &thread_indices[axis][vector_warp->first_thread];
}

ALWAYS_INLINE u32 irsift_vector_first_thread(void) { return vector_warp->first_thread; }

// Tells whether lanes make their atomic accesses from the last to the first.
ALWAYS_INLINE u32 irsift_vector_runs_backwards(void) { return run.launch.schedule & 1; }

ALWAYS_INLINE void irsift_vector_skip_barrier(u32 mask) { vector_warp->skipped |= mask; }

HOT void enter_warp(VectorWarp *warp) {
  vector_warp = warp;
  run.epoch = epoch_of(run.now, warp->first_thread);
  run.sampling = warp->is_watched;
}

static VECTOR_CODE NOINLINE void release_vector_barrier(void) {
  if (vector_barrier.skipped)
    give_up_vectors();
  vector_barrier.tally = vector_barrier.votes | (u64)vector_barrier.threads << 32;
  vector_barrier.threads = 0;
  vector_barrier.votes = 0;
  order_block();
  if (!run.ignores_atomics)
    pool_views_of_block();
}

// The warps that have not ended form a ring. Each time round it, all have come to the barrier.
VECTOR_CODE HOT void switch_to_next_warp(VectorWarp *self) {
  VectorWarp *next = self->next;
  if (next <= self && vector_barrier.threads > 0)
    release_vector_barrier();
  enter_warp(next);
  switch_context(&self->context, &next->context);
}

// Returns what irsift_barrier does. alive has the lanes that have not ended.
VECTOR_CODE u64 irsift_vector_barrier(u32 mask, u32 alive, u32 site, u32 votes) {
  VectorWarp *self = vector_warp;
  if (vector_barrier.threads == 0)
    vector_barrier.site = site;
  if (unlikely(mask != alive || self->skipped & ~mask || vector_barrier.site != site))
    give_up_vectors();
  self->skipped = 0;
  vector_barrier.threads += __builtin_popcount(mask);
  vector_barrier.votes += __builtin_popcount(votes);
  switch_to_next_warp(self);
  return vector_barrier.tally;
}

static void run_warp(void) {
  u32 lanes = MIN(WARP, run.grid.block_size - vector_warp->first_thread);
  irsift_vector_warp(parameters, ALL_LANES >> (WARP - lanes));
  give_up_if_may_hang();
  work_at_last_end = run.work;
}

static VECTOR_CODE void run_warp_in_ring(void) {
  run_warp();
  VectorWarp *self = vector_warp;
  vector_barrier.skipped |= self->skipped != 0;
  if (self->next == self)
    switch_context(&self->context, &vector_scheduler);
  self->previous->next = self->next;
  self->next->previous = self->previous;
  switch_to_next_warp(self);
}

// Prepares the warp that runs at a position in its block.
static void start_warp(VectorWarp *warp, u32 position, u32 count) {
  u32 number = run.launch.schedule & 1 ? count - 1 - position : position;
  warp->first_thread = number * WARP;
  warp->is_watched = run.block->watched_warps >> number & 1;
  warp->skipped = 0;
  warp->local_count = 0;
}

static void run_block_with_barriers(u32 count) {
  for (u32 position = 0; position < count; position++) {
    VectorWarp *warp = &vector_warps[position];
    start_warp(warp, position, count);
    warp->next = position + 1 < count ? warp + 1 : vector_warps;
    warp->next->previous = warp;
    if (!warp->stack)
      warp->stack = reserve(WARP_STACK_BYTES);
    // The extra lines spread the tops of the stacks over the cache's sets.
    warp->context =
        new_context(run_warp_in_ring, warp->stack + WARP_STACK_BYTES - position * 33 * 64);
  }
  vector_barrier = (__typeof__(vector_barrier)){0};
  enter_warp(vector_warps);
  switch_context(&vector_scheduler, &vector_warp->context);
}

static void run_blocks(void) {
  u32 count = run.grid.padded_block_size / WARP;
  for (u32 block = 0; block < run.grid.block_count; block++) {
    begin_block(blocks, block);
    enter_block(blocks);
    blocks->running = true;
    if (!run.ignores_atomics)
      clear_views(blocks);
    work_at_last_end = run.work;
    if (irsift_vector_barriers) {
      run_block_with_barriers(count);
      continue;
    }
    for (u32 position = 0; position < count; position++) {
      start_warp(vector_warps, position, count);
      enter_warp(vector_warps);
      run_warp();
    }
  }
  add_work(0);
  if (!run.ignores_atomics)
    warn_of_volatile_races();
  if (run.warning.kind)
    give_up_vectors();
  stop((Fault){.kind = NO_FAULT});
}

bool has_vector_unit(void) {
#if defined(__x86_64__)
  // Every CPU that has these has the rest of what package vectorise asks for.
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
         __builtin_cpu_supports("fma");
#else
  return true;
#endif
}

bool suits_vectors(const Launch *launch) {
  const u32 *block = launch->block;
  return has_vector_unit() && irsift_vector_warp &&
         block[0] * block[1] * block[2] >= FEWEST_LANES &&
         (irsift_vector_dimensions > 1 || block[1] * block[2] == 1);
}

bool vectors_have_fences(void) { return irsift_vector_warp && irsift_vector_fences; }

void run_grid_as_vectors(void) {
  static Fiber no_fiber; // which has no locals
  static u8 *stack;
  if (!stack)
    stack = reserve(WARP_STACK_BYTES);
  run.fiber = &no_fiber;
  until_check = CHECK_EVERY;
  warp_iterations = 0;
  begin_launch();
  Context start = new_context(run_blocks, stack + WARP_STACK_BYTES);
  leave_worker(&start);
}
