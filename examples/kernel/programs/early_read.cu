// Bug: data-race. The host reads a sum in managed memory while the kernel may still be writing it.
#include <cstdio>

__global__ void total(const int *values, int n, int *sum) {
  int own = 0;
  for (int i = threadIdx.x; i < n; i += 32)
    own += values[i];
  own = __reduce_add_sync(~0u, own);
  if (threadIdx.x == 0)
    *sum = own;
}

int main() {
  const int n = 100;
  int *values, *sum;
  cudaMallocManaged(&values, n * sizeof(int));
  cudaMallocManaged(&sum, sizeof(int));
  for (int i = 0; i < n; i++)
    values[i] = i + 1;
  total<<<1, 32>>>(values, n, sum);
#ifdef FIXED
  cudaDeviceSynchronize();
#endif
  int result = *sum;
  printf("The sum is %d.\n", result);
  cudaFree(values);
  cudaFree(sum);
  return result != 5050;
}
