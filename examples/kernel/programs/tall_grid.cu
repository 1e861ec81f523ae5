// Bug: invalid-launch. A grid may have only 65,535 blocks along y, and nothing asks whether this
// one ran.
__global__ void clear_rows(float *matrix, int columns, int rows) {
  for (int row = blockIdx.y; row < rows; row += gridDim.y)
    matrix[row * columns + threadIdx.x] = 0;
}

int main() {
  const int rows = 70000, columns = 8;
  float *matrix;
  cudaMalloc(&matrix, rows * columns * sizeof(float));
#ifdef FIXED
  dim3 grid(1, min(rows, 65535));
#else
  dim3 grid(1, rows);
#endif
  clear_rows<<<grid, columns>>>(matrix, columns, rows);
  cudaFree(matrix);
}
