// Runs the threads of a grid.
//
// A thread runs until it ends or has to wait. One that ends hands its fiber to the
// next, so a kernel that never waits never switches. Blocks run one after another,
// unless all the threads of one only poll: then another starts beside it.
//
// A Variation adds a few switches at random atomics and fences. As in Burckhardt et al.'s PCT, the
// thread is then held back for as long as others can run, since most bugs need only one or two
// such.

#include "runtime.h"

enum {
  POLLS_PER_TURN = 64,
  POLLS_PER_SHORT_TURN = 8, // with switches, far more threads come to wait
  POLLS_PER_HASTY_TURN = 2,
  HASTY_POLLS = 256,
  IDLE_ROUNDS = 4, // of polling, before other blocks get a turn
  MOST_SWITCHES = 64,
};

Block blocks[MAX_RESIDENT];

static Fiber fibers[MAX_RESIDENT * MAX_BLOCK + 1], *spare_fibers;
static u32 fibers_in_use, blocks_started, blocks_finished;

static Variation variation;
static struct {
  u64 passed, next; // switch points
  u64 mean_gap, random;
  u32 made;
} switches;
static bool threads_run_backwards, any_value_was_read, any_ticket_was_drawn;

void make_all_ready(Queue *queue) {
  if (queue->first) {
    *run.block->ready.end = queue->first;
    run.block->ready.end = queue->end;
    clear(queue);
  }
}

void make_ready(Fiber *fiber) { push(&run.block->ready, fiber); }

static COLD void out_of_fuel(u32 site) {
  if (HOSTED && has_written_more()) {
    run.work += run.iteration_limit;
    run.fuel = run.iteration_limit;
    return;
  }
  // A block that never got to run might have ended the wait.
  bool unfair =
      run.block->has_polled && (run.grid.sampled || blocks_started < run.grid.block_count);
  stop(fault_here(unfair ? WAITS_FOR_UNRUN_BLOCK : HANG, site));
}

ALWAYS_INLINE void irsift_loop(u32 site) {
  if (unlikely(--run.fuel < 0))
    out_of_fuel(site);
}

HOT void enter(Fiber *fiber) {
  run.fiber = fiber;
  run.epoch = epoch_of(run.now, fiber->thread);
  run.sampling = fiber->sampling;
}

static void start_block(Block *block) {
  u32 next = blocks_started++;
  begin_block(block, variation.is_reversed ? run.grid.block_count - 1 - next : next);
  block->alive = run.grid.block_size;
  block->started = 0;
  block->has_polled = false;
  block->idle_rounds = 0;
  block->running = true;
  clear(&block->ready);
  clear(&block->polling);
  clear(&block->delayed);
  reset_barriers(block);
  if (irsift_synchronises)
    clear_views(block);
  if (irsift_uses_clusters)
    join_cluster(block);
  for (u32 first = 0; first < run.grid.block_size; first += WARP) {
    Warp *warp = &block->warps[first / WARP];
    warp->alive = ~0u >> (WARP - MIN(WARP, run.grid.block_size - first));
    warp->waiting = warp->asking = 0;
  }
}

// Moves on to the next slot that has a block or can take one.
static void next_block(void) {
  Block *block = run.block;
  for (u32 tried = 0; tried < MAX_RESIDENT && blocks_finished < run.grid.block_count; tried++) {
    if (tried > 0 || block->running)
      block = &blocks[(block - blocks + 1) % MAX_RESIDENT];
    if (!block->running && blocks_started < run.grid.block_count)
      start_block(block);
    if (block->running) {
      enter_block(block);
      return;
    }
  }
  stop((Fault){.kind = NO_FAULT});
}

HOT void end_thread(Block *block, const Fiber *self) {
  if (run.fuel != run.iteration_limit) {
    u64 used = run.iteration_limit - run.fuel;
    run.fuel = run.iteration_limit;
    add_work(used);
  }
  Warp *warp = &block->warps[self->thread / WARP];
  warp->alive &= ~(1u << self->thread % WARP);
  block->alive--;
  block->idle_rounds = 0;
  if (irsift_uses_clusters)
    leave_cluster();
  if (unlikely(warp->waiting))
    complete_without_the_exited(warp);
  go_on_without(block, self);
}

static void run_threads(void) {
  Fiber *self = run.fiber;
  Block *block = run.block;
  do {
    u32 next = block->started++;
    self->thread = threads_run_backwards ? run.grid.block_size - 1 - next : next;
    self->polls = 0;
    self->last_site = 0;
    self->local_count = 0;
    self->skipped = 0;
    self->sampling = block->watched_warps >> self->thread / WARP & 1;
    enter(self);
    irsift_thread(parameters);
    end_thread(block, self);
  } while (block->started < run.grid.block_size && !block->ready.first);
  self->next = spare_fibers;
  spare_fibers = self;
  suspend();
}

// Returns the context that starts threads on a fiber that has none.
static const Context *new_fiber(void) {
  // The extra lines spread the tops of the stacks over the cache's sets.
  const size_t local_bytes = (irsift_most_locals * sizeof(Local) + 4095) / 4096 * 4096;
  const size_t stride = irsift_stack_bytes + local_bytes + 3 * 64;
  static u8 *stacks;
  static Context fresh;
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
    const u8 *next_top = (u8 *)fibers[++fibers_in_use].locals;
    for (u32 line = 0; line < 3; line++)
      __builtin_prefetch(next_top - 8 - 64 * line, 1);
  }
  run.fiber = fiber;
  fresh = new_context(run_threads, (u8 *)fiber->locals);
  return &fresh;
}

// Makes a thread ready in a block that has none, or moves to another block.
static COLD void unblock(Block *block) {
  if (block->alive == 0) {
    block->running = false;
    blocks_finished++;
    next_block();
  } else if (block->delayed.first) {
    make_all_ready(&block->delayed);
  } else if (!answer_active_masks()) {
    bool any_timed_out = irsift_has_mbarriers && time_out_mbarriers(!block->polling.first);
    if (!block->polling.first && !any_timed_out)
      report_stuck_block();
    make_all_ready(&block->polling);
    bool may_await_others = block->has_polled || irsift_uses_clusters;
    if (++block->idle_rounds % IDLE_ROUNDS == 0 && may_await_others)
      next_block();
  }
}

// Returns where to go on when no thread is ready.
static NOINLINE const Context *find_work(void) {
  while (!run.block->ready.first && run.block->started == run.grid.block_size)
    unblock(run.block);
  return run.block->ready.first ? 0 : new_fiber();
}

// Runs other threads until the caller, which has put itself in a queue, is ready.
ALWAYS_INLINE void suspend(void) {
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

static u64 draw(u64 choices) {
  switches.random += 0x9e3779b97f4a7c15u; // SplitMix64
  u64 bits = (switches.random ^ switches.random >> 30) * 0xbf58476d1ce4e5b9u;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
  return (bits ^ bits >> 31) % choices;
}

static void plan_next_switch(void) {
  bool has_more = variation.seed && switches.made < MOST_SWITCHES;
  switches.next = has_more ? switches.passed + 1 + draw(2 * switches.mean_gap) : 0;
}

static COLD void make_switch(void) {
  switches.made++;
  plan_next_switch();
  push(&run.block->delayed, run.fiber);
  if (draw(2))
    next_block();
  suspend();
}

void offer_switch(void) {
  if (unlikely(++switches.passed == switches.next))
    make_switch();
}

// Counts an access that may be a wait for another thread, and now and then lets others run.
NOINLINE void yield_at_strong_access(u64 pointer, u32 use, u32 site) {
  bool spins =
      site == run.fiber->last_site && pointer == run.fiber->last_pointer && gets_value(use);
  run.fiber->last_pointer = pointer;
  if (site != run.fiber->last_site) { // or spin loops would have nearly all the switch points
    run.fiber->last_site = site;
    offer_switch();
  }
  if (!(use & READS))
    return;
  if (HOSTED && is_abandoned())
    stop((Fault){.kind = WORKER_FAILURE});
  run.block->has_polled = true;
  any_value_was_read |= gets_value(use);
  any_ticket_was_drawn |= use & FETCHES && !(use & SWAPS);
  // A thread that plainly spins yields soon at first. Later, switching would only slow a hang.
  bool is_hasty = spins && run.fiber->polls < HASTY_POLLS;
  u32 turn = is_hasty         ? POLLS_PER_HASTY_TURN
             : variation.seed ? POLLS_PER_SHORT_TURN
                              : POLLS_PER_TURN;
  if (++run.fiber->polls % turn == 0) {
    push(&run.block->polling, run.fiber);
    suspend();
  }
}

void vary_schedule(Variation wanted) { variation = wanted; }
bool schedule_is_varied(void) { return variation.seed || variation.is_reversed; }
u64 count_switch_points(void) { return switches.passed; }
bool tickets_were_drawn(void) { return any_ticket_was_drawn; }
bool schedule_matters(void) { return any_value_was_read && !run.vectorised; }

static void plan_switches(void) {
  switches = (__typeof__(switches)){.random = (u64)variation.seed << 32 | run.launch.schedule};
  switches.mean_gap = 1 + (variation.switch_points >> (1 + draw(5))); // for 2 to 32 switches
  plan_next_switch();
}

void begin_launch(void) {
  begin_grid();
  plan_switches();
  if (irsift_synchronises)
    begin_causality();
  for (u32 slot = 0; slot < MIN(blocks_started + 1, MAX_RESIDENT); slot++)
    blocks[slot].running = false;
  blocks_started = 0;
}

void run_grid(void) {
  begin_launch();
  blocks_finished = 0;
  fibers_in_use = 0;
  spare_fibers = 0;
  threads_run_backwards = (run.launch.schedule & 1) != variation.is_reversed;
  any_value_was_read = false;
  any_ticket_was_drawn = false;
  run.block = blocks;
  next_block();
  leave_worker(new_fiber());
  if (irsift_synchronises)
    warn_of_volatile_races();
}
