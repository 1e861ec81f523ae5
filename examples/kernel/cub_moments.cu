// Sums each block's elements, and their squares, with CUB. It needs a CUDA toolkit's headers.
// Bug: data-race. The second reduction reuses the storage of the first with no barrier between.
// -DFIXED corrects it.

#include <cub/block/block_reduce.cuh>

__global__ void cub_moments(const float *in, float2 *moments) {
  using Reduce = cub::BlockReduce<float, 64>;
  __shared__ Reduce::TempStorage storage;
  float x = in[blockIdx.x * 64 + threadIdx.x];
  float sum = Reduce(storage).Sum(x); // reported here
#ifdef FIXED
  __syncthreads();
#endif
  float squares = Reduce(storage).Sum(x * x); // reported here
  if (threadIdx.x == 0)
    moments[blockIdx.x] = make_float2(sum, squares);
}
