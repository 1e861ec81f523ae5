// Convolves a signal with a filter in constant memory.
// Bug: out-of-bounds. The filter is read backwards from its length, which is one past its end.
// -DFIXED corrects it.

__constant__ float taps[16];

__global__ void fir_filter(const float *in, float *out, int n, int length) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
#ifdef FIXED
  int last = length - 1;
#else
  int last = length;
#endif
  float sum = 0;
  for (int k = 0; k < length && i + k < n; k++)
    sum += taps[last - k] * in[i + k]; // reported here
  out[i] = sum;
}
