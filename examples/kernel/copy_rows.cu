// Copies a matrix, a row to a block and four floats to a thread.
// Bug: misaligned. A row starts on a 16-byte boundary only if its width is a multiple of four.
// -DFIXED corrects it.

__global__ void copy_rows(const float *in, float *out, int cols) {
  const float *from = in + blockIdx.x * cols;
  float *to = out + blockIdx.x * cols;
#ifdef FIXED
  int vectors = cols % 4 == 0 ? cols / 4 : 0;
#else
  int vectors = cols / 4;
#endif
  for (int v = threadIdx.x; v < vectors; v += blockDim.x)
    ((float4 *)to)[v] = ((const float4 *)from)[v]; // reported here
  for (int col = 4 * vectors + threadIdx.x; col < cols; col += blockDim.x)
    to[col] = from[col];
}
