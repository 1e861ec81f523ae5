// Sums an array in one block, by halving.
// Bug: output-mismatch. Halving drops an element unless the block's size is a power of two.
// -DFIXED corrects it.

__global__ void block_sum(const int *in, int *total, int n) { // reported here
  __shared__ int partial[128];
  int t = threadIdx.x, sum = 0;
  for (int i = t; i < n; i += blockDim.x)
    sum += in[i];
  partial[t] = sum;
#ifdef FIXED
  int first_stride = 64;
#else
  int first_stride = blockDim.x / 2;
#endif
  for (int stride = first_stride; stride > 0; stride /= 2) {
    __syncthreads();
    if (t < stride && t + stride < blockDim.x)
      partial[t] += partial[t + stride];
  }
  if (t == 0)
    *total = partial[0];
}
