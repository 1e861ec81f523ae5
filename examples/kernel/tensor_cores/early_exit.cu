// Bug: out-of-bounds. A block may exit while its neighbour still reads its shared memory.
// It needs a CUDA toolkit, and --arch sm_90.
#include <cooperative_groups.h>

__global__ void __cluster_dims__(2) early_exit(const float *in, float *out) {
  __shared__ float own[32];
  auto cluster = cooperative_groups::this_cluster();
  int i = blockIdx.x * 32 + threadIdx.x;
  own[threadIdx.x] = in[i];
  cluster.sync();
  auto *other = cluster.map_shared_rank(own, cluster.block_rank() ^ 1);
  out[i] = own[threadIdx.x] - other[threadIdx.x]; // reported here
#ifdef FIXED
  cluster.sync();
#endif
}
