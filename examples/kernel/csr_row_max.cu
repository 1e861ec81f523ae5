// Finds the greatest stored value in each row of a CSR matrix, or zero if the row has none.
// Bug: out-of-bounds. It starts from the row's first value, which an empty last row does not have.
// -DFIXED corrects it.

__global__ void csr_row_max(const int *offsets, const float *values, float *greatest, int rows,
                            int stored) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows)
    return;
  int begin = offsets[row], end = offsets[row + 1];
#ifdef FIXED
  float best = begin < end ? values[begin] : 0;
#else
  float best = values[begin]; // reported here
#endif
  for (int i = begin + 1; i < end; i++)
    best = fmaxf(best, values[i]);
  greatest[row] = begin < end ? best : 0;
}
