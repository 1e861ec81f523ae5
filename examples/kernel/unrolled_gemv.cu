// Multiplies a matrix by a vector, four columns at a time. plain_gemv is the reference.
// Bug: output-mismatch. The columns left over after the last four are dropped.
// -DFIXED corrects it.

__global__ void plain_gemv(const int *a, const int *x, int *y, int cols) {
  const int *row = a + threadIdx.x * cols;
  int sum = 0;
  for (int col = 0; col < cols; col++)
    sum += row[col] * x[col];
  y[threadIdx.x] = sum;
}

__global__ void unrolled_gemv(const int *a, const int *x, int *y, int cols) { // reported here
  const int *row = a + threadIdx.x * cols;
  int sum = 0, col = 0;
  for (; col + 4 <= cols; col += 4)
    sum += row[col] * x[col] + row[col + 1] * x[col + 1] + row[col + 2] * x[col + 2] +
           row[col + 3] * x[col + 3];
#ifdef FIXED
  for (; col < cols; col++)
    sum += row[col] * x[col];
#endif
  y[threadIdx.x] = sum;
}
