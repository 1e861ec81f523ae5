// Bug: out-of-bounds. The allocation counts elements, where cudaMalloc takes bytes.
#include <cstdio>
#include <vector>

__global__ void squares(int *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = i * i;
}

int main() {
  const int n = 1000;
  int *out;
#ifdef FIXED
  cudaMalloc(&out, n * sizeof(int));
#else
  cudaMalloc(&out, n);
#endif
  squares<<<(n + 255) / 256, 256>>>(out, n);
  std::vector<int> result(n);
  cudaMemcpy(result.data(), out, n * sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(out);
  printf("The last square is %d.\n", result.back());
  return result.back() != 999 * 999;
}
