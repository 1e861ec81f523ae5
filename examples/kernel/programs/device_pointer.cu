// Bug: host-crash. The host reads its result through a pointer to device memory.
__constant__ int base = 40;
__device__ int launches;

__global__ void answer(int *out) { *out = base + ++launches; }

int main() {
  int *out, result;
  cudaMalloc(&out, sizeof(int));
  answer<<<1, 1>>>(out);
  answer<<<1, 1>>>(out);
  cudaDeviceSynchronize();
#ifdef FIXED
  cudaMemcpy(&result, out, sizeof result, cudaMemcpyDeviceToHost);
#else
  result = *out;
#endif
  cudaFree(out);
  return result != 42;
}
