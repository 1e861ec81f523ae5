// Runs the threads of a grid.
//
// A thread runs until it ends or has to wait. One that ends hands its fiber to the
// next, so a kernel that never waits never switches. Blocks run one after another,
// unless all the threads of one only poll: then another starts beside it.

#include "runtime.h"

enum {
  MAX_SAMPLE = 64,
  POLLS_PER_TURN = 64,
  IDLE_ROUNDS = 4,   // of polling, before other blocks get a turn
  THREAD_WORK = 4,   // the cost of a thread, in loop iterations
  WORK_PATIENCE = 8, // a case may do this many times the work that makes a hang
};

Block blocks[MAX_RESIDENT];

static Context worker_context;
static Fiber fibers[MAX_RESIDENT * MAX_BLOCK + 1], *spare_fibers;
static u32 fibers_in_use, block_count, blocks_started, padded_block_size, sampled_warps;
static u64 grid_size, sample[MAX_SAMPLE];
static u32 thread_indices[MAX_BLOCK][3], indexed_shape[3];

static void clear(Queue *queue) { queue->first = 0, queue->end = &queue->first; }

HOT void push(Queue *queue, Fiber *fiber) {
  fiber->next = 0;
  *queue->end = fiber;
  queue->end = &fiber->next;
}

static void make_all_ready(Queue *queue) {
  if (queue->first) {
    *run.block->ready.end = queue->first;
    run.block->ready.end = queue->end;
    clear(queue);
  }
}

void make_ready(Fiber *fiber) { push(&run.block->ready, fiber); }

// Returns the block that runs at that position. The schedule picks one of the
// orders that step through the grid by a prime larger than any grid run in full.
static void block_at(u32 position, u32 index[3]) {
  const u32 schedule = run.launch.schedule, *grid = run.launch.grid;
  u64 linear = run.sampled         ? sample[position]
               : schedule >> 1 & 1 ? (position * 1000003ull + (schedule >> 8)) % grid_size
               : schedule >> 2 & 1 ? grid_size - 1 - position
                                   : position;
  index[0] = linear % grid[0];
  index[1] = linear / grid[0] % grid[1];
  index[2] = linear / grid[0] / grid[1];
}

// Samples the corners of a huge grid, where indices overflow, and random blocks.
static void sample_blocks(void) {
  const u32 *grid = run.launch.grid;
  u64 random = run.launch.schedule, wanted = MAX(12, MIN(MAX_SAMPLE, 8192 / padded_block_size));
  for (u32 draw = block_count = 0; block_count < wanted; draw++) {
    random = random * 6364136223846793005u + 1442695040888963407u;
    u64 x = draw & 1 ? 0 : grid[0] - 1, y = draw & 2 ? 0 : grid[1] - 1;
    u64 z = draw & 4 ? 0 : grid[2] - 1;
    u64 linear = draw < 8 ? (z * grid[1] + y) * grid[0] + x : (random >> 1) % grid_size;
    u32 known = 0;
    while (known < block_count && sample[known] != linear)
      known++;
    if (known == block_count)
      sample[block_count++] = linear;
  }
}

Actor actor_of(u32 site, u32 thread) {
  Actor actor = {.site = site & SITE_MASK, .thread = thread % padded_block_size};
  block_at(thread / padded_block_size, actor.block);
  return actor;
}

Fault fault_here(FaultKind kind, u32 site) {
  return (Fault){.kind = kind, .actor = actor_of(site, thread_of(run.epoch))};
}

COLD _Noreturn void stop(Fault fault) {
  Context abandoned;
  run.fault = fault;
  switch_context(&abandoned, &worker_context);
  __builtin_unreachable();
}

void irsift_stop_if(u32 condition, u32 site, u32 kind) {
  if (unlikely(condition))
    stop(fault_here(kind, site));
}

COLD void out_of_fuel(u32 site) {
  // A block that never got to run might have ended the wait.
  bool unfair = run.fiber->polls > 0 && (run.sampled || blocks_started < block_count);
  stop(fault_here(unfair ? WAITS_FOR_UNRUN_BLOCK : HANG, site));
}

void irsift_loop(u32 site) {
  if (unlikely(--run.fuel < 0))
    out_of_fuel(site);
}

HOT void enter(Fiber *fiber) {
  run.fiber = fiber;
  run.epoch = epoch_at(run.now) | fiber->identity;
  run.sampling = fiber->sampling;
}

static void start_block(Block *block) {
  block_at(blocks_started, block->index);
  block->first_thread = blocks_started++ * padded_block_size;
  block->alive = run.block_size;
  block->started = block->at_barrier = block->votes = block->acquired = block->idle_rounds = 0;
  block->acquired_by_all = block->skipped_site = 0;
  block->born = block->barrier_time = tick();
  block->running = true;
  clear(&block->ready), clear(&block->barrier), clear(&block->polling);
  for (u32 first = 0; first < run.block_size; first += WARP) {
    Warp *warp = &block->warps[first / WARP];
    warp->alive = ~0u >> (WARP - MIN(WARP, run.block_size - first));
    warp->waiting = warp->asking = 0;
  }
}

// Moves on to the next slot that has a block or can take one.
static void next_block(void) {
  Block *block = run.block;
  for (u32 tried = 0; tried < MAX_RESIDENT; tried++) {
    if (tried > 0 || block->running)
      block = &blocks[(block - blocks + 1) % MAX_RESIDENT];
    if (!block->running && blocks_started < block_count)
      start_block(block);
    if (block->running) {
      attach_shared(run.block = block);
      return;
    }
  }
  stop((Fault){.kind = NO_FAULT});
}

static __attribute__((noinline)) void release_barrier(Block *block) {
  if (unlikely(block->skipped_site == block->barrier_site)) {
    run.warning = (Fault){.kind = SKIPPED_BARRIER,
                          .actor = actor_of(block->barrier_site, block->barrier_thread),
                          .other = actor_of(block->skipped_site, block->skipped_thread)};
  }
  block->tally = block->votes | (u64)block->at_barrier << 32;
  block->acquired_by_all = block->acquired;
  block->skipped_site = 0;
  block->at_barrier = block->votes = block->idle_rounds = 0;
  block->barrier_time = tick();
  attach_shared(block);
  make_all_ready(&block->barrier);
}

// Marks the branch that goes around a barrier in a loop.
void irsift_skip_barrier(u32 site) { run.fiber->skipped = site; }

HOT void end_thread(Block *block, const Fiber *self) {
  if (unlikely(self->skipped))
    block->skipped_site = self->skipped, block->skipped_thread = thread_of(run.epoch);
  run.work += THREAD_WORK + run.patience - run.fuel;
  run.fuel = run.patience;
  if (unlikely(run.work > WORK_PATIENCE * (u64)run.patience))
    stop((Fault){.kind = TOO_MUCH_WORK});
  Warp *warp = &block->warps[self->thread / WARP];
  warp->alive &= ~(1u << self->thread % WARP);
  if (unlikely(warp->waiting))
    complete_without_the_exited(warp);
  block->idle_rounds = 0;
  if (--block->alive == block->at_barrier && block->at_barrier > 0)
    release_barrier(block);
}

static void run_threads(void) {
  Fiber *self = run.fiber;
  Block *block = run.block;
  do {
    u32 next = block->started++;
    self->thread = run.launch.schedule & 1 ? run.block_size - 1 - next : next;
    self->polls = self->acquired = self->fenced = self->local_count = self->skipped = 0;
    self->identity = (Epoch)(block->first_thread + self->thread) << THREAD_SHIFT;
    self->sampling = sampled_warps >> self->thread / WARP & 1;
    enter(self);
    irsift_thread();
    end_thread(block, self);
  } while (block->started < run.block_size && !block->ready.first);
  self->next = spare_fibers;
  spare_fibers = self;
  suspend();
}

// Returns the context that starts threads on a fiber that has none.
static Context new_fiber(void) {
  // The extra lines spread the tops of the stacks over the cache's sets.
  const size_t stride = irsift_stack_bytes + MAX_LOCALS * sizeof(Local) + 3 * 64;
  static u8 *stacks;
  Fiber *fiber = spare_fibers;
  if (fiber) {
    spare_fibers = fiber->next;
  } else {
    if (fibers_in_use % MAX_BLOCK == 0 && !fibers[fibers_in_use].stack)
      stacks = reserve(MAX_BLOCK * stride);
    fiber = &fibers[fibers_in_use];
    if (!fiber->stack) {
      fiber->stack = stacks + fibers_in_use % MAX_BLOCK * stride;
      fiber->locals = (Local *)(fiber->stack + irsift_stack_bytes);
    }
    __builtin_prefetch(fibers[++fibers_in_use].context.stack + 64, 1);
  }
  run.fiber = fiber;
  return new_context(run_threads, (u8 *)fiber->locals);
}

// Makes a thread ready in a block that has none, or moves to another block.
static COLD void unblock(Block *block) {
  if (block->alive == 0) {
    block->running = false;
    next_block();
  } else if (!answer_active_masks()) {
    if (!block->polling.first)
      report_stuck_warp();
    make_all_ready(&block->polling);
    if (++block->idle_rounds % IDLE_ROUNDS == 0)
      next_block();
  }
}

// Returns where to go on when no thread is ready.
static __attribute__((noinline)) const Context *find_work(void) {
  static Context fresh;
  while (!run.block->ready.first && run.block->started == run.block_size)
    unblock(run.block);
  if (run.block->ready.first)
    return 0;
  fresh = new_fiber();
  return &fresh;
}

// Runs other threads until the caller, which has put itself in a queue, is ready.
__attribute__((always_inline)) void suspend(void) {
  Context *saved = &run.fiber->context;
  const Context *next = likely(run.block->ready.first) ? 0 : find_work();
  if (!next) {
    Queue *ready = &run.block->ready;
    Fiber *fiber = ready->first;
    if (likely(ready->first = fiber->next)) {
      // A block's stacks do not fit in the first-level cache, or in its TLB.
      __builtin_prefetch(fiber->next->context.stack + 64);
      __builtin_prefetch(fiber->next->context.stack + 128);
    } else {
      ready->end = &ready->first;
    }
    enter(fiber);
    next = &fiber->context;
  }
  switch_context(saved, next);
}

// Counts an access that may be a wait for another thread, and now and then lets others run.
__attribute__((noinline)) void poll(void) {
  if (++run.fiber->polls % POLLS_PER_TURN == 0) {
    push(&run.block->polling, run.fiber);
    suspend();
  }
}

static COLD void diverge(Block *block, u32 site) {
  Fault fault = fault_here(BARRIER_DIVERGENCE, site);
  fault.other = actor_of(block->barrier_site, block->barrier_thread);
  stop(fault);
}

// Returns the number of true votes, and above it the number of voters. Only an
// aligned barrier, such as __syncthreads, must be the same one for all threads.
u64 irsift_barrier(u32 site, u32 aligned, u32 vote) {
  Block *block = run.block;
  Fiber *self = run.fiber;
  if (block->at_barrier++ == 0) {
    block->barrier_site = site, block->barrier_aligned = aligned;
    block->barrier_thread = thread_of(run.epoch);
  } else if (unlikely(block->barrier_site != site) && (aligned || block->barrier_aligned)) {
    diverge(block, site);
  }
  block->votes += vote != 0;
  self->skipped = 0;
  push(&block->barrier, self);
  if (block->at_barrier == block->alive)
    release_barrier(block);
  suspend();
  return run.block->tally; // which holds until this thread has come to the next barrier
}

// Returns threadIdx, blockIdx, blockDim and gridDim, x to z, then the thread's
// number in its block, the size of dynamic shared memory, and a clock.
u32 irsift_special(u32 which) {
  const u32 *triples[] = {thread_indices[run.fiber->thread], run.block->index, run.launch.block,
                          run.launch.grid};
  return which < 12    ? triples[which / 3][which % 3]
         : which == 12 ? run.fiber->thread
         : which == 13 ? run.launch.shared_bytes
                       : (u32)(run.work + run.patience - run.fuel) * 64;
}

void run_grid(void) {
  const u32 *block = run.launch.block, *grid = run.launch.grid;
  run.block_size = block[0] * block[1] * block[2];
  padded_block_size = (run.block_size + WARP - 1) / WARP * WARP;
  if (memcmp(indexed_shape, block, sizeof indexed_shape)) {
    memcpy(indexed_shape, block, sizeof indexed_shape);
    for (u32 i = 0; i < run.block_size; i++)
      memcpy(thread_indices[i],
             (u32[]){i % block[0], i / block[0] % block[1], i / block[0] / block[1]},
             sizeof thread_indices[i]);
  }
  u32 warps = padded_block_size / WARP;
  sampled_warps = 1 | 1u << (run.launch.schedule >> 3) % warps;
  block_count = grid_size = (u64)grid[0] * grid[1] * grid[2];
  if ((run.sampled = grid_size > MAX_THREADS / padded_block_size))
    sample_blocks();

  for (u32 slot = 0; slot < MIN(blocks_started, MAX_RESIDENT); slot++)
    blocks[slot].running = false;
  blocks_started = fibers_in_use = 0;
  spare_fibers = 0;
  run.block = blocks;
  next_block();
  Context first = new_fiber();
  switch_context(&worker_context, &first);
}
