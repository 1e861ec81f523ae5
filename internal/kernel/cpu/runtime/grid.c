// The shape of a launch: which blocks run, in what order, and each thread's indices.

#include "runtime.h"

enum { MAX_SAMPLE = 64 };

static u64 grid_size, sample[MAX_SAMPLE];
static u32 thread_indices[MAX_BLOCK][3], indexed_shape[3];

// Returns the block that runs at that position. The schedule picks one of the
// orders that step through the grid by a prime larger than any grid run in full.
void block_at(u32 position, u32 index[3]) {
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
  u64 random = run.launch.schedule, wanted = MAX(12, MIN(MAX_SAMPLE, 8192 / run.padded_block_size));
  for (u32 draw = run.block_count = 0; run.block_count < wanted; draw++) {
    random = random * 6364136223846793005u + 1442695040888963407u;
    u64 x = draw & 1 ? 0 : grid[0] - 1, y = draw & 2 ? 0 : grid[1] - 1;
    u64 z = draw & 4 ? 0 : grid[2] - 1;
    u64 linear = draw < 8 ? (z * grid[1] + y) * grid[0] + x : (random >> 1) % grid_size;
    u32 known = 0;
    while (known < run.block_count && sample[known] != linear)
      known++;
    if (known == run.block_count)
      sample[run.block_count++] = linear;
  }
}

Actor actor_of(u32 site, u32 thread) {
  Actor actor = {.site = site & SITE_MASK, .thread = thread % run.padded_block_size};
  block_at(thread / run.padded_block_size, actor.block);
  return actor;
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

void plan_grid(void) {
  const u32 *block = run.launch.block, *grid = run.launch.grid;
  run.block_size = block[0] * block[1] * block[2];
  run.padded_block_size = (run.block_size + WARP - 1) / WARP * WARP;
  if (memcmp(indexed_shape, block, sizeof indexed_shape)) {
    memcpy(indexed_shape, block, sizeof indexed_shape);
    for (u32 i = 0; i < run.block_size; i++)
      memcpy(thread_indices[i],
             (u32[]){i % block[0], i / block[0] % block[1], i / block[0] / block[1]},
             sizeof thread_indices[i]);
  }
  run.block_count = grid_size = (u64)grid[0] * grid[1] * grid[2];
  if ((run.sampled = grid_size > MAX_THREADS / run.padded_block_size))
    sample_blocks();
}
