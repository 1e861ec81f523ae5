// Reverses each block's tile of an array, through shared memory.
// Bug: out-of-bounds. The last tile may be short, and the store is not guarded.
// -DFIXED corrects it.

__global__ void tile_reverse(const float *in, float *out, int n) {
  __shared__ float tile[256];
  int first = blockIdx.x * blockDim.x;
  int length = min((int)blockDim.x, n - first);
  if (threadIdx.x < length)
    tile[length - 1 - threadIdx.x] = in[first + threadIdx.x];
  __syncthreads();
#ifdef FIXED
  if (threadIdx.x < length)
#endif
    out[first + threadIdx.x] = tile[threadIdx.x]; // reported here
}
