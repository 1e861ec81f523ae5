// Finds the column of each row's greatest score. Values and columns share one dynamic allocation.
// Bug: out-of-bounds. The columns' place in dynamic shared memory is counted in bytes, not floats.
// -DFIXED corrects it.

__global__ void row_argmax(const float *scores, int *best, int cols) {
  extern __shared__ float values[];
#ifdef FIXED
  int *columns = (int *)(values + blockDim.x);
#else
  int *columns = (int *)(values + blockDim.x * sizeof(float));
#endif
  int t = threadIdx.x;
  values[t] = t < cols ? scores[blockIdx.x * cols + t] : -INFINITY;
  columns[t] = t; // reported here
  for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
    __syncthreads();
    if (t < stride && values[t + stride] > values[t]) {
      values[t] = values[t + stride];
      columns[t] = columns[t + stride];
    }
  }
  if (t == 0)
    best[blockIdx.x] = columns[0];
}
