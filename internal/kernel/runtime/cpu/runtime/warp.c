// Shuffles, votes, matches and reductions.
//
// A lane waits until every living lane of its mask waits with the same operation
// and mask. The last to come works out all their results.

#include "runtime.h"

#define for_each_lane(lane, mask)                                                                  \
  for (u32 left_##lane = (mask), lane; left_##lane && (lane = __builtin_ctz(left_##lane), true);   \
       left_##lane &= left_##lane - 1)

// Follows the pseudo-code of shfl.sync in the PTX manual.
static u64 shuffle(const Warp *warp, u32 group, int lane) {
  const Fiber *self = warp->lanes[lane];
  int step = self->selector % WARP, segment = self->bounds >> 8 & (WARP - 1);
  int first = lane & segment, limit = first | (self->bounds % WARP & ~segment);
  int source = self->operation == SHUFFLE_UP          ? lane - step
               : self->operation == SHUFFLE_DOWN      ? lane + step
               : self->operation == SHUFFLE_BUTTERFLY ? lane ^ step
                                                      : first | (step & ~segment);
  if (self->operation == SHUFFLE_UP ? source < limit : source > limit)
    return self->value;
  if (group >> source & 1)
    return warp->lanes[source]->value | PREDICATE;
  u32 thread = run.block->first_thread + self->thread;
  return PREDICATE | (u32)garbage((Fault){.kind = ABSENT_LANE_VALUE,
                                          .actor = actor_of(self->site, thread),
                                          .detail = self->mask,
                                          .offset = source});
}

static u32 lanes_with(const Warp *warp, u32 group, u64 value) {
  u32 equal = 0;
  for_each_lane (lane, group)
    equal |= (u32)(warp->lanes[lane]->value == value) << lane;
  return equal;
}

static u32 combine(u32 operation, u32 a, u32 b) {
  switch (operation) {
  case REDUCE_ADD:
    return a + b;
  case REDUCE_MIN:
    return MIN((int)a, (int)b);
  case REDUCE_MAX:
    return MAX((int)a, (int)b);
  case REDUCE_UNSIGNED_MIN:
    return MIN(a, b);
  case REDUCE_UNSIGNED_MAX:
    return MAX(a, b);
  case REDUCE_AND:
    return a & b;
  case REDUCE_OR:
    return a | b;
  default:
    return a ^ b;
  }
}

// Returns the result of an operation that has one for the whole group.
static u64 common_result(const Warp *warp, u32 group, u32 operation) {
  const Fiber *leader = warp->lanes[__builtin_ctz(group)];
  if (operation >= REDUCE_ADD) {
    u32 total = leader->value;
    for_each_lane (lane, group & (group - 1))
      total = combine(operation, total, warp->lanes[lane]->value);
    return total;
  }
  if (operation == MATCH_ALL)
    return lanes_with(warp, group, leader->value) == group ? group | PREDICATE : 0;
  u32 yes = group & ~lanes_with(warp, group, 0);
  return operation == VOTE_ALL       ? yes == group
         : operation == VOTE_ANY     ? yes != 0
         : operation == VOTE_UNIFORM ? yes == group || yes == 0
                                     : yes;
}

// Orders what the lanes did before with what they do after. The manual promises
// that only of __syncwarp, but every such operation makes the lanes converge.
static void synchronise(Warp *warp, u32 group, u32 mask) {
  u32 time = warp->last_synced = tick(), acquired = 0, heard[WARP] = {0};
  for_each_lane (lane, group)
    acquired = MAX(acquired, warp->lanes[lane]->acquired);
  for_each_lane (lane, group)
    warp->lanes[lane]->acquired = acquired;
  if (mask == ~0u) {
    warp->all_synced = time;
    return;
  }
  for_each_lane (lane, group)
    for (u32 other = 0; other < WARP; other++)
      heard[other] = MAX(heard[other], warp->synced[lane][other]);
  for_each_lane (lane, mask)
    heard[lane] = time;
  for_each_lane (lane, group)
    memcpy(warp->synced[lane], heard, sizeof heard);
}

static void try_to_complete(Warp *warp, const Fiber *waiter) {
  u32 group = waiter->mask & warp->alive, operation = waiter->operation;
  if (group & ~warp->waiting)
    return;
  for_each_lane (lane, group) {
    if (warp->lanes[lane]->operation != operation ||
        (warp->lanes[lane]->mask & warp->alive) != group)
      return;
  }
  bool shuffles = operation >= SHUFFLE_INDEX && operation <= SHUFFLE_BUTTERFLY;
  u64 common = operation < VOTE_ALL ? 0 : common_result(warp, group, operation);
  for_each_lane (lane, group) {
    Fiber *fiber = warp->lanes[lane];
    fiber->result = shuffles                 ? shuffle(warp, group, lane)
                    : operation == MATCH_ANY ? lanes_with(warp, group, fiber->value)
                                             : common;
    make_ready(fiber);
  }
  warp->waiting &= ~group;
  synchronise(warp, group, waiter->mask);
}

__attribute__((noinline)) void complete_without_the_exited(Warp *warp) {
  for_each_lane (other, warp->waiting) {
    if (warp->waiting >> other & 1)
      try_to_complete(warp, warp->lanes[other]);
  }
}

u64 irsift_warp(u32 site, u32 operation, u32 mask, u64 value, u32 selector, u32 bounds) {
  Fiber *self = run.fiber;
  Warp *warp = &run.block->warps[self->thread / WARP];
  u32 lane = self->thread % WARP;
  if (unlikely(!(mask >> lane & 1))) {
    Fault fault = fault_here(LANE_OUTSIDE_MASK, site);
    fault.detail = mask;
    stop(fault);
  }
  self->site = site, self->operation = operation, self->mask = mask;
  self->value = value, self->selector = selector, self->bounds = bounds;
  warp->lanes[lane] = self;
  warp->waiting |= 1u << lane;
  try_to_complete(warp, self);
  suspend();
  return self->result;
}

// Any subset with the lane itself would be legal, but code expects what hardware
// mostly does: all the lanes that can get here. So it waits until none can move.
u32 irsift_active_mask(u32 site) {
  Fiber *self = run.fiber;
  Warp *warp = &run.block->warps[self->thread / WARP];
  self->site = site;
  warp->lanes[self->thread % WARP] = self;
  warp->asking |= 1u << self->thread % WARP;
  suspend();
  return self->result;
}

bool answer_active_masks(void) {
  bool any = false;
  for (u32 first = 0; first < run.grid.block_size; first += WARP) {
    Warp *warp = &run.block->warps[first / WARP];
    for_each_lane (lane, warp->asking) {
      Fiber *fiber = warp->lanes[lane];
      fiber->result = 0;
      for_each_lane (other, warp->asking)
        fiber->result |= (u32)(warp->lanes[other]->site == fiber->site) << other;
      make_ready(fiber);
      any = true;
    }
    warp->asking = 0;
  }
  return any;
}

// No thread of the block can move. A barrier alone cannot cause that, so some
// lane waits for one that is elsewhere.
_Noreturn void report_stuck_warp(void) {
  const Warp *warp = run.block->warps;
  while (!warp->waiting)
    warp++;
  const Fiber *waiter = warp->lanes[__builtin_ctz(warp->waiting)];
  u32 thread = run.block->first_thread + waiter->thread, group = waiter->mask & warp->alive;
  Fault fault = {
      .kind = LANE_NEVER_ARRIVES, .actor = actor_of(waiter->site, thread), .detail = waiter->mask};
  for_each_lane (lane, group) {
    const Fiber *other = warp->waiting >> lane & 1 ? warp->lanes[lane] : 0;
    if (!other || other->operation != waiter->operation || (other->mask & warp->alive) != group) {
      fault.other =
          actor_of(other ? other->site : run.block->barrier_site, thread / WARP * WARP + lane);
      break;
    }
  }
  stop(fault);
}
