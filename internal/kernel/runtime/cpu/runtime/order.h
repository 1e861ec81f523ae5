// Time, and what barriers and warp operations do, however threads are scheduled.
#pragma once

#include "epoch.h"
#include "matrix.h"

#define ALL_LANES UINT32_MAX

#define for_each_lane(lane, mask)                                                                  \
  for (u32 left_##lane = (mask), lane; left_##lane && (lane = __builtin_ctz(left_##lane), true);   \
       left_##lane &= left_##lane - 1)

// After the named barriers comes one for each warpgroup.
enum { BARRIERS = NAMED_BARRIERS + MAX_BLOCK / WARPGROUP };

typedef struct Block Block;

// When the lanes of a warp last synchronised.
typedef struct {
  u32 all_synced, some_synced;
  u32 synced[WARP][WARP]; // when each lane last heard from each other one, under a partial mask
} WarpTimes;

// order.c
u32 tick(void);
void restart_time(void);
void begin_grid(void);
void begin_block(Block *block, u32 position);
// Makes it the running block. Its threads must get their epochs afterwards.
void enter_block(Block *block);
// Returns the position of the block that made an access of this launch.
u32 block_of(Epoch epoch);
// Orders all that the running block has done before all that it will do.
void order_block(void);
// The same for a group of lanes. mask is the one that they gave, which may have exited lanes too.
void order_lanes(u32 warp, u32 group, u32 mask);
// Tells whether those two, or program order, put an access before the running thread.
bool is_ordered_directly(Epoch earlier);

// A Collective is a warp operation of a group of lanes.
typedef struct {
  u32 operation, warp, group, mask;
} Collective;

typedef struct {
  u64 values[WARP], results[WARP];
  u32 sites[WARP], selectors[WARP], bounds[WARP];
} LaneOperands;

// Returns the lane that a shuffle reads, or -1 if that is out of range. It follows the pseudo-code
// of shfl.sync in the PTX manual.
HOT int shuffle_source(u32 operation, int lane, u32 selector, u32 bounds) {
  int step = selector % WARP, segment = bounds >> 8 & (WARP - 1);
  int first = lane & segment, limit = first | (bounds % WARP & ~segment);
  int source = operation == SHUFFLE_UP          ? lane - step
               : operation == SHUFFLE_DOWN      ? lane + step
               : operation == SHUFFLE_BUTTERFLY ? lane ^ step
                                                : first | (step & ~segment);
  return (operation == SHUFFLE_UP ? source < limit : source > limit) ? -1 : source;
}

// collective.c
void complete_collective(const Collective *collective, LaneOperands *operands);
