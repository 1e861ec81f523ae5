// Bug: data-race. The kernel's stream does not wait for the one that uploads its input.
__global__ void scale(float *values, float factor) { values[threadIdx.x] *= factor; }

int main() {
  const int n = 256;
  float *staging, *values;
  cudaMallocHost(&staging, n * sizeof(float));
  cudaMalloc(&values, n * sizeof(float));
  for (int i = 0; i < n; i++)
    staging[i] = i;

  cudaStream_t uploads, work;
  cudaEvent_t uploaded;
  cudaStreamCreate(&uploads);
  cudaStreamCreate(&work);
  cudaEventCreate(&uploaded);
  cudaMemcpyAsync(values, staging, n * sizeof(float), cudaMemcpyHostToDevice, uploads);
  cudaEventRecord(uploaded, uploads);
#ifdef FIXED
  cudaStreamWaitEvent(work, uploaded);
#endif
  scale<<<1, n, 0, work>>>(values, 2);

  float last;
  cudaMemcpy(&last, values + n - 1, sizeof last, cudaMemcpyDeviceToHost);
  cudaFree(values);
  cudaFreeHost(staging);
  return last != 510;
}
