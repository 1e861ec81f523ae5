// Delays a signal by some samples, and repeats the first sample until it starts.
// Bug: out-of-bounds. The unsigned i - delay wraps round, so max does not clamp it.
// -DFIXED corrects it.

__global__ void delay_line(const float *in, float *out, unsigned n, unsigned delay) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
#ifdef FIXED
  unsigned source = max(i, delay) - delay;
#else
  unsigned source = max(i - delay, 0u);
#endif
  out[i] = in[source]; // reported here
}
