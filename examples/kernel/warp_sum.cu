// Sums 32 elements in each warp, through volatile shared memory.
// Bug: data-race. It lacks __syncwarp, and since Volta the lanes of a warp do not run in step.
// -DFIXED corrects it.

__global__ void warp_sum(const unsigned *in, unsigned *sums) {
  __shared__ volatile unsigned partial[64];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  partial[t] = in[i];
  __syncthreads();
  for (int stride = 16; stride > 0; stride /= 2) {
    if (t % 32 < stride)
      partial[t] += partial[t + stride]; // reported here
#ifdef FIXED
    __syncwarp();
#endif
  }
  if (t % 32 == 0)
    sums[i / 32] = partial[t];
}
