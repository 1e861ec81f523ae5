// Computes running totals of tiles in one launch. Each block spins until the one before it is done.
// Bug: hang. A tile whose sum is zero returns early, and never tells the next that it is done.
// -DFIXED corrects it.

__device__ unsigned next_tile = 0;

__global__ void chained_scan(const int *tile_sums, int *totals, int *done) {
  // Tiles are taken in the order that blocks start, so none waits for a block yet to start.
  int tile = atomicAdd(&next_tile, 1u), before = 0;
  if (tile > 0) {
    while (atomicAdd(&done[tile - 1], 0) == 0) { // reported here
    }
    __threadfence();
    before = totals[tile - 1];
  }
  totals[tile] = before + tile_sums[tile];
#ifndef FIXED
  if (tile_sums[tile] == 0)
    return;
#endif
  __threadfence();
  atomicExch(&done[tile], 1);
}
