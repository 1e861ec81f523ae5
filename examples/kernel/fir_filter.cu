// Convolves a signal with a filter in constant memory.
// Bug: out-of-bounds. A filter of radius r has 2r + 1 taps, and the array holds 2r.
// -DFIXED corrects it.

constexpr int MAX_RADIUS = 8;
#ifdef FIXED
__constant__ float taps[2 * MAX_RADIUS + 1];
#else
__constant__ float taps[2 * MAX_RADIUS];
#endif

__global__ void fir_filter(const float *in, float *out, int n, int radius) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  float sum = 0;
  for (int d = -radius; d <= radius; d++)
    if (i + d >= 0 && i + d < n)
      sum += taps[d + radius] * in[i + d]; // reported here
  out[i] = sum;
}
