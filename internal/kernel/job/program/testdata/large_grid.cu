// A tiled matrix product of 4,096 blocks. With an argument, its last block reads past the end.
#include <cstdio>

constexpr int tile = 16, size = 1024;

__global__ void multiply(const float *a, const float *b, float *c, int shift) {
  __shared__ float left[tile][tile], right[tile][tile];
  int x = threadIdx.x, y = threadIdx.y;
  int row = blockIdx.y * tile + y, column = blockIdx.x * tile + x;
  float sum = 0;
  for (int k = 0; k < size; k += tile) {
    left[y][x] = a[row * size + k + x];
    right[y][x] = b[(k + y) * size + column];
    __syncthreads();
    for (int i = 0; i < tile; i++)
      sum += left[y][i] * right[i][x];
    __syncthreads();
  }
  c[row * size + column] = sum + a[row * size + column + shift];
}

int main(int count, char **) {
  float *matrices[3];
  for (float *&matrix : matrices) {
    cudaMalloc(&matrix, size * size * sizeof(float));
    cudaMemset(matrix, 0, size * size * sizeof(float));
  }
  dim3 grid(size / tile, size / tile), block(tile, tile);
  multiply<<<grid, block>>>(matrices[0], matrices[1], matrices[2], count > 1);
  for (float *matrix : matrices)
    cudaFree(matrix);
  puts(cudaGetErrorName(cudaGetLastError()));
}
