// Sums each block's elements with cooperative groups. It needs a CUDA toolkit's headers.
// Bug: data-race. It synchronises the tile, where it must wait for the whole block.
// -DFIXED corrects it.

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

namespace cg = cooperative_groups;

__global__ void group_sum(const int *in, int *sums) {
  __shared__ int by_tile[4];
  cg::thread_block block = cg::this_thread_block();
  cg::thread_block_tile<32> tile = cg::tiled_partition<32>(block);
  int sum = cg::reduce(tile, in[blockIdx.x * block.size() + block.thread_rank()], cg::plus<int>());
  if (tile.thread_rank() == 0)
    by_tile[tile.meta_group_rank()] = sum; // reported here
#ifdef FIXED
  block.sync();
#else
  tile.sync();
#endif
  if (block.thread_rank() == 0) {
    for (int other = 1; other < tile.meta_group_size(); other++)
      sum += by_tile[other]; // reported here
    sums[blockIdx.x] = sum;
  }
}
