// Bug: output-mismatch. The grid is rounded down, so the last elements get no thread.
__global__ void scale_kernel(float *data, int n, float factor) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    data[i] *= factor;
}

void scale(float *data, int n, float factor, cudaStream_t stream) {
  const int threads = 128;
#ifdef FIXED
  int blocks = (n + threads - 1) / threads;
#else
  int blocks = max(1, n / threads);
#endif
  scale_kernel<<<blocks, threads, 0, stream>>>(data, n, factor);
}

void scale_on_cpu(float *data, int n, float factor, cudaStream_t) {
  for (int i = 0; i < n; i++)
    data[i] *= factor;
}
