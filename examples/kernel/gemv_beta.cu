// Computes y = A x + beta y. As in BLAS, y need not be initialised when beta is zero.
// Bug: uninitialized-read. The old y is scaled all the same, and zero times a NaN is a NaN.
// -DFIXED corrects it.

__global__ void gemv_beta(const float *a, const float *x, float *y, int rows, int cols,
                          float beta) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows)
    return;
  float sum = 0;
  for (int col = 0; col < cols; col++)
    sum += a[row * cols + col] * x[col];
#ifdef FIXED
  y[row] = beta == 0 ? sum : sum + beta * y[row];
#else
  y[row] = sum + beta * y[row]; // reported here
#endif
}
