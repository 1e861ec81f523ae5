// Sums an array with shuffles, and one atomic for each warp.
// Bug: warp-mask. Lanes past the end exit early, and what is shuffled from them joins the sum.
// -DFIXED corrects it.

__global__ void shuffle_sum(const int *in, int *total, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
#ifndef FIXED
  if (i >= n)
    return;
#endif
  int sum = i < n ? in[i] : 0;
  for (int distance = 16; distance > 0; distance /= 2)
    sum += __shfl_down_sync(0xffffffff, sum, distance); // reported here
  if (threadIdx.x % 32 == 0)
    atomicAdd(total, sum);
}
