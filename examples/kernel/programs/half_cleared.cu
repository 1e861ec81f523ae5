// Bug: uninitialized-read. CudaMemset counts bytes, so three quarters of the histogram start as
// garbage.
__global__ void histogram(unsigned *bins, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    atomicAdd(&bins[i % 64], 1);
}

int main() {
  unsigned *bins, last;
  cudaMalloc(&bins, 64 * sizeof(unsigned));
#ifdef FIXED
  cudaMemset(bins, 0, 64 * sizeof(unsigned));
#else
  cudaMemset(bins, 0, 64);
#endif
  histogram<<<1, 128>>>(bins, 640);
  cudaMemcpy(&last, bins + 63, sizeof last, cudaMemcpyDeviceToHost);
  cudaFree(bins);
  return last != 10;
}
