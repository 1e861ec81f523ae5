// Divides a row by its first element, and pads it with zeros to the size of the block.
// Bug: barrier-divergence. Each side of a branch has a barrier of its own.
// -DFIXED corrects it.

__global__ void normalize_row(const float *row, float *out, int cols) {
  __shared__ float pivot;
  int t = threadIdx.x;
  if (t == 0)
    pivot = row[0];
#ifdef FIXED
  __syncthreads();
  out[t] = t < cols ? row[t] / pivot : 0;
#else
  if (t < cols) {
    __syncthreads(); // reported here
    out[t] = row[t] / pivot;
  } else {
    out[t] = 0;
    __syncthreads(); // reported here
  }
#endif
}
