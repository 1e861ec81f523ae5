// Bug: out-of-bounds. The table of rows is in the host's memory, where the kernel cannot read it.
#include <vector>

__global__ void identity(float **rows) {
  rows[blockIdx.x][threadIdx.x] = blockIdx.x == threadIdx.x;
}

int main() {
  const int n = 4;
  std::vector<float *> rows(n);
  for (float *&row : rows)
    cudaMalloc(&row, n * sizeof(float));
  float **table = rows.data();
#ifdef FIXED
  cudaMalloc(&table, n * sizeof(float *));
  cudaMemcpy(table, rows.data(), n * sizeof(float *), cudaMemcpyHostToDevice);
#endif
  identity<<<n, n>>>(table);
  float corner;
  cudaMemcpy(&corner, rows[n - 1] + n - 1, sizeof corner, cudaMemcpyDeviceToHost);
  cudaDeviceReset();
  return corner != 1;
}
