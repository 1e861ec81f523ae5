// Bug: invalid-launch. A row gets a thread for each column, but a block may have only 1,024.
__global__ void negate_row(float *matrix, int columns) {
  for (int column = threadIdx.x; column < columns; column += blockDim.x)
    matrix[blockIdx.x * columns + column] *= -1;
}

void negate(float *matrix, int rows, int columns) {
#ifdef FIXED
  int threads = min(columns, 1024);
#else
  int threads = columns;
#endif
  negate_row<<<rows, threads>>>(matrix, columns);
}
