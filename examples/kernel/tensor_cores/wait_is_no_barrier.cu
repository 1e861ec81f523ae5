// Bug: data-race. A thread awaits only its own copies, so the barrier must come after the wait.
// It needs a CUDA toolkit.
#include <cuda_pipeline.h>

__global__ void wait_is_no_barrier(const float *in, float *out) {
  __shared__ float tile[64];
  __pipeline_memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], sizeof(float));
  __pipeline_commit();
#ifdef FIXED
  __pipeline_wait_prior(0);
  __syncthreads();
#else
  __syncthreads();
  __pipeline_wait_prior(0);
#endif
  out[threadIdx.x] = tile[threadIdx.x] - tile[threadIdx.x / 2]; // reported here
}
