// Which blocks of a launch run, in what order, and which warps give feedback.
#pragma once

#include "hooks.h"

enum {
  MAX_THREADS = 1 << 20, // that one case runs; of a larger grid, it runs a sample
  MAX_SAMPLE = 64,
};

typedef struct {
  u32 block_size, padded_block_size; // padded to whole warps
  u32 block_count;                   // that run
  u32 sampled;
  u32 watched_warps; // of each block
  u64 size, sample[MAX_SAMPLE];
} Grid;

// Samples the corners of a huge grid, where indices overflow, and random blocks.
static void sample_blocks(Grid *grid, const Launch *launch) {
  const u32 *shape = launch->grid;
  u64 random = launch->schedule;
  u64 wanted = MAX(12, MIN(MAX_SAMPLE, 8192 / grid->padded_block_size));
  for (u32 draw = grid->block_count = 0; grid->block_count < wanted; draw++) {
    random = random * 6364136223846793005u + 1442695040888963407u;
    u64 x = draw & 1 ? 0 : shape[0] - 1, y = draw & 2 ? 0 : shape[1] - 1;
    u64 z = draw & 4 ? 0 : shape[2] - 1;
    u64 linear = draw < 8 ? (z * shape[1] + y) * shape[0] + x : (random >> 1) % grid->size;
    u32 known = 0;
    while (known < grid->block_count && grid->sample[known] != linear)
      known++;
    if (known == grid->block_count)
      grid->sample[grid->block_count++] = linear;
  }
}

static inline void plan_grid(Grid *grid, const Launch *launch) {
  grid->block_size = launch->block[0] * launch->block[1] * launch->block[2];
  grid->padded_block_size = (grid->block_size + WARP - 1) / WARP * WARP;
  grid->watched_warps = 1 | 1u << (launch->schedule >> 3) % (grid->padded_block_size / WARP);
  grid->block_count = grid->size = (u64)launch->grid[0] * launch->grid[1] * launch->grid[2];
  if ((grid->sampled = grid->size > MAX_THREADS / grid->padded_block_size))
    sample_blocks(grid, launch);
}

// Returns the block that runs at that position. The schedule picks one of the
// orders that step through the grid by a prime larger than any grid run in full.
static inline void block_at(const Grid *grid, const Launch *launch, u32 position, u32 index[3]) {
  const u32 schedule = launch->schedule, *shape = launch->grid;
  u64 linear = grid->sampled       ? grid->sample[position]
               : schedule >> 1 & 1 ? (position * 1000003ull + (schedule >> 8)) % grid->size
               : schedule >> 2 & 1 ? grid->size - 1 - position
                                   : position;
  index[0] = linear % shape[0];
  index[1] = linear / shape[0] % shape[1];
  index[2] = linear / shape[0] / shape[1];
}

// Returns x, y or z of the thread with that number in its block.
static inline u32 thread_index(const Launch *launch, u32 thread, u32 axis) {
  const u32 *shape = launch->block;
  return axis == 0   ? thread % shape[0]
         : axis == 1 ? thread / shape[0] % shape[1]
                     : thread / shape[0] / shape[1];
}
