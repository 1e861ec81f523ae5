// Bug: data-race. The host refills its pinned buffer while the last batch may still be uploading.
__global__ void accumulate(const int *batch, int *sums) { sums[threadIdx.x] += batch[threadIdx.x]; }

int main() {
  const int n = 128;
  int *staging, *batch, *sums;
  cudaMallocHost(&staging, n * sizeof(int));
  cudaMalloc(&batch, n * sizeof(int));
  cudaMalloc(&sums, n * sizeof(int));
  cudaMemset(sums, 0, n * sizeof(int));
  cudaEvent_t uploaded;
  cudaEventCreate(&uploaded);
  for (int step = 1; step <= 3; step++) {
#ifdef FIXED
    cudaEventSynchronize(uploaded);
#endif
    for (int i = 0; i < n; i++)
      staging[i] = step;
    cudaMemcpyAsync(batch, staging, n * sizeof(int), cudaMemcpyHostToDevice);
    cudaEventRecord(uploaded);
    accumulate<<<1, n>>>(batch, sums);
  }
  int first;
  cudaMemcpy(&first, sums, sizeof first, cudaMemcpyDeviceToHost);
  cudaDeviceReset();
  return first != 6;
}
