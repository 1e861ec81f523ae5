// Shuffles, votes, matches and reductions.
//
// A lane waits until every living lane of its mask waits with the same operation
// and mask. The last to come works out all their results.

#include "runtime.h"

// Tells whether a lane that waits does so for the same as another.
static bool waits_with(const Warp *warp, u32 lane, const Fiber *waiter) {
  const Fiber *other = warp->lanes[lane];
  const u32 *sites = warp->operands.sites;
  return other->operation == waiter->operation && !((other->mask ^ waiter->mask) & warp->alive) &&
         (waiter->operation != AT_MATRIX || sites[lane] == sites[waiter->thread % WARP]);
}

static void complete_matrix_of(Warp *warp, const Fiber *waiter, u32 group) {
  const MatrixOperation *operation = (void *)warp->operands.values[waiter->thread % WARP];
  if (group != ALL_LANES)
    stop((Fault){MATRIX_LACKS_LANES, .actor = actor_of(operation->site, waiter->thread),
                 .detail = group});
  complete_matrix(operation, waiter->thread / WARP);
}

static void try_to_complete(Warp *warp, const Fiber *waiter) {
  u32 group = waiter->mask & warp->alive, operation = waiter->operation;
  if (group & ~warp->waiting)
    return;
  for_each_lane (lane, group) {
    if (!waits_with(warp, lane, waiter))
      return;
  }
  u32 index = waiter->thread / WARP;
  warp->waiting &= ~group;
  if (irsift_synchronises)
    pool_views_of_lanes(index, waiter->mask);
  if (irsift_names_barriers && operation >= AT_BARRIER) {
    order_lanes(index, group, ALL_LANES);
    arrive_at_barrier(operation - AT_BARRIER, warp, group);
    return;
  }
  Collective collective = {operation, index, group, waiter->mask};
  if (operation == AT_MATRIX)
    complete_matrix_of(warp, waiter, group);
  else
    complete_collective(&collective, &warp->operands);
  for_each_lane (lane, group)
    make_ready(warp->lanes[lane]);
}

NOINLINE void complete_without_the_exited(Warp *warp) {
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
  self->operation = operation;
  self->mask = mask;
  warp->operands.sites[lane] = site;
  warp->operands.values[lane] = value;
  warp->operands.selectors[lane] = selector;
  warp->operands.bounds[lane] = bounds;
  warp->lanes[lane] = self;
  warp->waiting |= 1u << lane;
  try_to_complete(warp, self);
  suspend();
  return warp->operands.results[lane];
}

// Any subset with the lane itself would be legal, but code expects what hardware
// mostly does: all the lanes that can get here. So it waits until none can move.
u32 irsift_active_mask(u32 site) {
  Fiber *self = run.fiber;
  Warp *warp = &run.block->warps[self->thread / WARP];
  warp->operands.sites[self->thread % WARP] = site;
  warp->lanes[self->thread % WARP] = self;
  warp->asking |= 1u << self->thread % WARP;
  suspend();
  return warp->operands.results[self->thread % WARP];
}

// Returns the lanes that are to get their answers now. Those at the earliest site go first, since
// they may then join the others. But a lane that polls may be waiting for those.
static u32 lanes_to_answer(const Warp *warp) {
  u32 earliest = UINT32_MAX, lanes = 0;
  for_each_lane (lane, warp->asking) {
    if (warp->lanes[lane]->polls >= WARP)
      return warp->asking;
    earliest = MIN(earliest, warp->operands.sites[lane]);
  }
  for_each_lane (lane, warp->asking)
    lanes |= (u32)(warp->operands.sites[lane] == earliest) << lane;
  return lanes;
}

bool answer_active_masks(void) {
  bool any = false;
  for (u32 first = 0; first < run.grid.block_size; first += WARP) {
    Warp *warp = &run.block->warps[first / WARP];
    u32 answered = lanes_to_answer(warp);
    for_each_lane (lane, answered) {
      LaneOperands *operands = &warp->operands;
      operands->results[lane] = 0;
      for_each_lane (other, answered)
        operands->results[lane] |= (u32)(operands->sites[other] == operands->sites[lane]) << other;
      make_ready(warp->lanes[lane]);
      any = true;
    }
    warp->asking &= ~answered;
  }
  return any;
}

// Some lane that a waiter needs is elsewhere.
static _Noreturn void report_missing_lane(const Warp *warp, const Fiber *waiter) {
  u32 thread = waiter->thread, group = waiter->mask & warp->alive;
  Fault fault = {.kind = waiter->operation >= AT_BARRIER ? BARRIER_DIVERGENCE : LANE_NEVER_ARRIVES,
                 .actor = actor_of(warp->operands.sites[thread % WARP], thread),
                 .detail = waiter->mask};
  for_each_lane (lane, group) {
    const Fiber *other = warp->waiting >> lane & 1 ? warp->lanes[lane] : 0;
    if (!other || !waits_with(warp, lane, waiter)) {
      u32 site =
          other || irsift_names_barriers ? warp->operands.sites[lane] : run.block->barrier_site;
      fault.other = actor_of(site, thread / WARP * WARP + lane);
      break;
    }
  }
  stop(fault);
}

_Noreturn void report_stuck_block(void) {
  const Warp *warp = run.block->warps, *end = warp + run.grid.padded_block_size / WARP;
  while (warp < end && !warp->waiting)
    warp++;
  if (warp == end)
    report_stuck_barrier();
  // If some lanes wait at a barrier and others at a warp operation, that operation is blamed.
  const Fiber *waiter = 0;
  for_each_lane (lane, warp->waiting)
    if (!waiter || waiter->operation >= AT_BARRIER)
      waiter = warp->lanes[lane];
  report_missing_lane(warp, waiter);
}
