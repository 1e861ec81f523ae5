// Bug: barrier-divergence. The barrier counts on 128 threads, whatever the size of the block.
// It needs a CUDA toolkit.
#include <cuda/barrier>

__global__ void arrival_count(const float *in, float *out) {
  __shared__ float tile[128];
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (threadIdx.x == 0) {
#ifdef FIXED
    init(&barrier, blockDim.x);
#else
    init(&barrier, 128);
#endif
  }
  __syncthreads();
  cuda::memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], sizeof(float), barrier);
  barrier.arrive_and_wait(); // reported here
  out[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}
