// The barriers of a block.
//
// Nearly all kernels have only barrier 0, for all their threads, and that counts threads as they
// come. A kernel that names any other, or gives one a count, has them all work as PTX describes:
// the lanes of a warp wait for one another, and then the warp arrives as one.

#include "runtime.h"

typedef struct {
  u32 warps;    // a mask of those that have arrived
  u32 arrivals; // in threads, with each warp counted as full
  u32 expected; // threads, or zero for all that are alive
  u32 voters, votes, waiters;
  Actor first; // to wait
  Queue waiting;
} NamedBarrier;

static NamedBarrier named_barriers[MAX_RESIDENT][BARRIERS];

HOT NamedBarrier *named_barrier(u32 number) { return &named_barriers[run.block - blocks][number]; }

static void reset(NamedBarrier *barrier) {
  *barrier = (NamedBarrier){0};
  clear(&barrier->waiting);
}

void reset_barriers(Block *block) {
  block->at_barrier = 0;
  block->votes = 0;
  block->skipped_site = 0;
  block->has_parted = false;
  block->alive_at_parting = 0;
  clear(&block->barrier);
  for (u32 number = 0; irsift_names_barriers && number < BARRIERS; number++)
    reset(&named_barriers[block - blocks][number]);
}

static void synchronise_block(void) {
  order_block();
  if (irsift_synchronises)
    pool_views_of_block();
}

static COLD _Noreturn void diverge(Actor actor, Actor other) {
  stop((Fault){.kind = BARRIER_DIVERGENCE, .actor = actor, .other = other});
}

static Actor actor_at_barrier(const Fiber *fiber) {
  return actor_of(fiber->barrier_site, fiber->thread);
}

// A GPU counts whole warps wherever they wait, and real code relies on that. It is a mistake if
// the lanes of a warp part, or if a warp has since exited, and so has come to fewer barriers.
static COLD void check_parted_threads(const Block *block) {
  if (block->alive < block->alive_at_parting)
    diverge(block->parted[0], block->parted[1]);
  const Fiber *leaders[MAX_BLOCK / WARP] = {};
  for (const Fiber *fiber = block->barrier.first; fiber; fiber = fiber->next) {
    const Fiber **leader = &leaders[fiber->thread / WARP];
    if (!*leader)
      *leader = fiber;
    if (fiber->barrier_site != (*leader)->barrier_site &&
        (fiber->is_aligned || (*leader)->is_aligned))
      diverge(actor_at_barrier(fiber), actor_at_barrier(*leader));
  }
}

static NOINLINE void release_barrier(Block *block) {
  if (unlikely(block->has_parted)) {
    check_parted_threads(block);
    block->alive_at_parting = block->alive;
  }
  if (unlikely(block->skipped_site == block->barrier_site)) {
    run.warning = (Fault){.kind = SKIPPED_BARRIER,
                          .actor = actor_of(block->barrier_site, block->barrier_thread),
                          .other = actor_of(block->skipped_site, block->skipped_thread)};
  }
  block->tally = block->votes | (u64)block->at_barrier << 32;
  block->skipped_site = 0;
  block->at_barrier = 0;
  block->votes = 0;
  synchronise_block();
  make_all_ready(&block->barrier);
}

// Marks the branch that goes around a barrier in a loop.
void irsift_skip_barrier(u32 site) { run.fiber->skipped = site; }

// Returns the number of true votes, and above it the number of voters. Only an
// aligned barrier, such as __syncthreads, must be the same one for the lanes of a warp.
u64 irsift_barrier(u32 site, u32 aligned, u32 vote) {
  if (irsift_names_barriers)
    return irsift_named_barrier(site, aligned ? BARRIER_ALIGNED : 0, 0, 0, vote);
  Block *block = run.block;
  Fiber *self = run.fiber;
  if (block->at_barrier++ == 0) {
    block->barrier_site = site;
    block->barrier_aligned = aligned;
    block->barrier_thread = self->thread;
  } else if (unlikely(block->barrier_site != site) && (aligned || block->barrier_aligned) &&
             !block->has_parted) {
    block->has_parted = true;
    block->parted[0] = actor_of(site, self->thread);
    block->parted[1] = actor_of(block->barrier_site, block->barrier_thread);
  }
  self->barrier_site = site;
  self->is_aligned = aligned;
  block->votes += vote != 0;
  self->skipped = 0;
  push(&block->barrier, self);
  if (block->at_barrier == block->alive)
    release_barrier(block);
  suspend();
  return run.block->tally; // which holds until this thread has come to the next barrier
}

static _Noreturn void deadlock(Actor actor, u32 number, u32 expected, u32 arrivals) {
  stop((Fault){.kind = BARRIER_DEADLOCK,
               .actor = actor,
               .detail = number,
               .object_size = expected,
               .offset = arrivals});
}

// threads is zero for all that are alive. The result is as that of irsift_barrier.
NOINLINE u64 irsift_named_barrier(u32 site, BarrierFlags flags, u32 number, u32 threads, u32 vote) {
  if (number >= NAMED_BARRIERS || threads % WARP)
    deadlock(actor_of(site, run.fiber->thread), number, threads, 0);
  return irsift_warp(site, AT_BARRIER + number, ALL_LANES, vote, flags, threads);
}

static bool is_complete(const NamedBarrier *barrier) {
  if (barrier->expected)
    return barrier->arrivals >= barrier->expected;
  for (u32 warp = 0; warp * WARP < run.grid.block_size; warp++)
    if (run.block->warps[warp].alive && !(barrier->warps >> warp & 1))
      return false;
  return true;
}

static void release_if_complete(u32 number) {
  NamedBarrier *barrier = named_barrier(number);
  if (!barrier->warps || !is_complete(barrier))
    return;
  for (Fiber *fiber = barrier->waiting.first; fiber; fiber = fiber->next) {
    LaneOperands *operands = &run.block->warps[fiber->thread / WARP].operands;
    operands->results[fiber->thread % WARP] = barrier->votes | (u64)barrier->voters << 32;
    take_view_from(number, fiber->thread);
  }
  // Threads that have exited count as arrived only at a barrier for the whole block.
  if (barrier->waiters == (barrier->expected ? run.grid.block_size : run.block->alive))
    synchronise_block();
  make_all_ready(&barrier->waiting);
  clear_view_at(number);
  reset(barrier);
}

static Actor lane_actor(const Warp *warp, u32 lane) {
  return actor_of(warp->operands.sites[lane], warp->lanes[lane]->thread);
}

void arrive_at_barrier(u32 number, Warp *warp, u32 group) {
  NamedBarrier *barrier = named_barrier(number);
  const LaneOperands *operands = &warp->operands;
  u32 index = warp - run.block->warps, leader = __builtin_ctz(group);
  for_each_lane (lane, group) {
    BarrierFlags flags = operands->selectors[lane];
    if ((flags | operands->selectors[leader]) & BARRIER_ALIGNED &&
        operands->sites[lane] != operands->sites[leader])
      diverge(lane_actor(warp, lane), lane_actor(warp, leader));
    barrier->voters++;
    barrier->votes += operands->values[lane] != 0;
    if (flags & BARRIER_ARRIVES) {
      make_ready(warp->lanes[lane]);
      continue;
    }
    if (barrier->waiters++ == 0)
      barrier->first = lane_actor(warp, lane);
    push(&barrier->waiting, warp->lanes[lane]);
  }
  barrier->warps |= 1u << index;
  barrier->arrivals += WARP;
  barrier->expected = operands->bounds[leader];
  leave_view_at(number, index);
  release_if_complete(number);
}

ALWAYS_INLINE void go_on_without(Block *block, const Fiber *exited) {
  if (unlikely(exited->skipped)) {
    block->skipped_site = exited->skipped;
    block->skipped_thread = exited->thread;
  }
  if (block->alive == block->at_barrier && block->at_barrier > 0)
    release_barrier(block);
  if (irsift_names_barriers && !block->warps[exited->thread / WARP].alive)
    for (u32 number = 0; number < BARRIERS; number++)
      release_if_complete(number);
}

// A barrier with a count is the likelier cause, if threads wait at several.
_Noreturn void report_stuck_barrier(void) {
  u32 stuck = 0;
  for (u32 number = 0; number < BARRIERS; number++) {
    const NamedBarrier *best = named_barrier(stuck);
    if (named_barrier(number)->waiters && !(best->waiters && best->expected))
      stuck = number;
  }
  const NamedBarrier *barrier = named_barrier(stuck);
  if (stuck >= NAMED_BARRIERS)
    stop((Fault){INCOMPLETE_WARPGROUP, .actor = barrier->first, .offset = barrier->arrivals});
  u32 exited = 0;
  for (u32 warp = 0; warp * WARP < run.grid.block_size; warp++)
    exited += !run.block->warps[warp].alive && !(barrier->warps >> warp & 1) ? WARP : 0;
  if (barrier->expected && barrier->arrivals + exited >= barrier->expected)
    stop((Fault){.kind = BARRIER_AWAITS_EXITED,
                 .actor = barrier->first,
                 .detail = stuck,
                 .object_size = barrier->expected,
                 .offset = barrier->arrivals});
  deadlock(barrier->first, stuck, barrier->expected, barrier->arrivals);
}
