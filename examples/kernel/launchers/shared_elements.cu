// Bug: out-of-bounds. The launch asks for shared memory in elements, where CUDA takes bytes.
// It needs no manifest.
constexpr int kThreads = 32;

__global__ void swap_pairs_kernel(int *data, int n) {
  extern __shared__ int tile[];
  int i = blockIdx.x * kThreads + threadIdx.x;
  tile[threadIdx.x] = i < n ? data[i] : 0;
  __syncthreads();
  if (i < n)
    data[i] = tile[threadIdx.x ^ 1];
}

void swap_pairs(int *data, int n) {
  if (n < 1 || n > 1 << 20)
    return;
#ifdef FIXED
  size_t shared = kThreads * sizeof(int);
#else
  size_t shared = kThreads;
#endif
  swap_pairs_kernel<<<(n + kThreads - 1) / kThreads, kThreads, shared>>>(data, n);
}
