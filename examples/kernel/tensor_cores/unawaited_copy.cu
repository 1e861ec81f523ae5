// Bug: data-race. __syncthreads does not wait for cp.async, so the tile may not have come yet.
// It needs a CUDA toolkit.
#include <cuda_pipeline.h>

__global__ void unawaited_copy(const float *in, float *out) {
  __shared__ float tile[128];
  int i = blockIdx.x * 128 + threadIdx.x;
  __pipeline_memcpy_async(&tile[threadIdx.x], &in[i], sizeof(float));
  __pipeline_commit();
#ifdef FIXED
  __pipeline_wait_prior(0);
#endif
  __syncthreads();
  out[i] = tile[127 - threadIdx.x]; // reported here
}
