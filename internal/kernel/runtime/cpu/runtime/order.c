// The ordering that barriers and warp operations give directly. It costs no clocks, and settles
// nearly all pairs of accesses. race.c adds what fences and atomics give.

#include <stdlib.h>

#include "runtime.h"

// A Turn is a stretch of time in which one block runs.
typedef struct {
  u32 began, block;
} Turn;

static Turn *turns;
static size_t turn_count, turn_room;

u32 tick(void) {
  if (unlikely(run.now == INT32_MAX))
    stop((Fault){.kind = TOO_MUCH_WORK});
  run.epoch = epoch_of(++run.now, thread_of(run.epoch));
  return run.now;
}

void restart_time(void) {
  for (Block *block = blocks; block < blocks + MAX_RESIDENT; block++)
    memset(block->warp_times, 0, sizeof block->warp_times);
  run.now = 0;
}

void begin_grid(void) {
  plan_grid(&run.grid, &run.launch);
  if (HOSTED)
    choose_blocks(&run.grid);
  if (irsift_uses_clusters)
    plan_clusters();
  index_threads();
  settle_objects();
  turn_count = 0;
}

void begin_block(Block *block, u32 position) {
  if (HOSTED && run.work > 0 &&
      is_abandoned()) // before the first block, no thread is there to stop
    stop((Fault){.kind = WORKER_FAILURE});
  block->position = position;
  place_block(position, block->index);
  block->watched_warps = watched_warps_of(block);
  block->born = tick();
  block->barrier_time = block->born;
  if (irsift_has_mbarriers)
    forget_mbarriers(block);
  if (irsift_has_copies)
    forget_copies(block);
  add_work(THREAD_WORK * run.grid.block_size);
}

void enter_block(Block *block) {
  run.block = block;
  if (turn_count > 0 && turns[turn_count - 1].block == block->position)
    return;
  if (turn_count == turn_room) {
    turn_room = 2 * turn_room + 1024;
    turns = realloc(turns, turn_room * sizeof *turns);
    if (!turns)
      abort();
  }
  turns[turn_count++] = (Turn){tick(), block->position};
  run.turn_began = epoch_at(run.now);
  run.last_barrier = epoch_at(block->barrier_time);
  attach_shared(&block->shared, block->born);
  settle_shared(block->barrier_time);
}

u32 block_of(Epoch epoch) {
  if (epoch >= run.turn_began)
    return run.block->position;
  size_t low = 0, high = turn_count;
  while (high - low > 1) {
    size_t middle = (low + high) / 2;
    if (turns[middle].began <= time_of(epoch))
      low = middle;
    else
      high = middle;
  }
  return turns[low].block;
}

void order_block(void) {
  run.block->barrier_time = tick();
  run.last_barrier = epoch_at(run.now);
  settle_shared(run.now);
}

// The manual promises this only of __syncwarp, but every warp operation makes its lanes converge.
void order_lanes(u32 warp, u32 group, u32 mask) {
  WarpTimes *times = &run.block->warp_times[warp];
  u32 now = tick();
  if (mask == ALL_LANES) {
    times->all_synced = now;
    return;
  }
  times->some_synced = now;
  u32 heard[WARP] = {0};
  for_each_lane (lane, group)
    for (u32 other = 0; other < WARP; other++)
      heard[other] = MAX(heard[other], times->synced[lane][other]);
  for_each_lane (lane, mask)
    heard[lane] = now;
  for_each_lane (lane, group)
    memcpy(times->synced[lane], heard, sizeof heard);
}

bool is_ordered_directly(Epoch earlier) {
  u32 self = thread_of(run.epoch), other = thread_of(earlier);
  if (block_of(earlier) != run.block->position)
    return false;
  if (other == self || earlier < run.last_barrier)
    return true;
  const WarpTimes *times = &run.block->warp_times[self / WARP];
  return other / WARP == self / WARP &&
         time_of(earlier) < MAX(times->all_synced, times->synced[self % WARP][other % WARP]);
}
