// Bug: data-race. One group may stay in flight, but in the last round that is the one being read.
// It needs a CUDA toolkit.
#include <cuda_pipeline.h>

__global__ void last_stage(const float4 *in, float *out, int tiles) {
  __shared__ float4 stages[2][64];
  int t = threadIdx.x;
  __pipeline_memcpy_async(&stages[0][t], &in[t], sizeof(float4));
  __pipeline_commit();
  float sum = 0;
  for (int tile = 0; tile < tiles; tile++) {
    if (tile + 1 < tiles) {
      __pipeline_memcpy_async(&stages[(tile + 1) % 2][t], &in[(tile + 1) * 64 + t], sizeof(float4));
      __pipeline_commit();
    }
#ifdef FIXED
    if (tile + 1 == tiles)
      __pipeline_commit(); // an empty group keeps the count right
#endif
    __pipeline_wait_prior(1);
    __syncthreads();
    sum += stages[tile % 2][63 - t].x; // reported here
    __syncthreads();
  }
  out[t] = sum;
}
