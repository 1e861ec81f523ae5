// Bug: out-of-bounds. The scratch buffer has no room for the sum of a last block that is not full.
constexpr int kThreads = 64;

__global__ void sum_blocks(const float *in, float *sums, int n) {
  __shared__ float tile[kThreads];
  int i = blockIdx.x * kThreads + threadIdx.x;
  tile[threadIdx.x] = i < n ? in[i] : 0;
  for (int half = kThreads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half)
      tile[threadIdx.x] += tile[threadIdx.x + half];
  }
  if (threadIdx.x == 0)
    sums[blockIdx.x] = tile[0];
}

cudaError_t sum(const float *in, float *total, int n) {
  if (n < 1 || n > kThreads * kThreads)
    return cudaErrorInvalidValue;
  int blocks = (n + kThreads - 1) / kThreads;
  float *sums;
#ifdef FIXED
  cudaMalloc(&sums, blocks * sizeof(float));
#else
  cudaMalloc(&sums, max(1, n / kThreads) * sizeof(float));
#endif
  sum_blocks<<<blocks, kThreads>>>(in, sums, n);
  sum_blocks<<<1, kThreads>>>(sums, total, blocks);
  return cudaFree(sums);
}
