// Scales an array of halves, two to a thread. It needs a CUDA toolkit's headers.
// Bug: out-of-bounds. If the length is odd, the last pair is half outside the array.
// -DFIXED corrects it.

#include <cuda_fp16.h>

__global__ void half2_scale(__half *data, int n, float factor) {
  int i = 2 * (blockIdx.x * blockDim.x + threadIdx.x);
  if (i >= n)
    return;
#ifdef FIXED
  if (i == n - 1) {
    data[i] = __hmul(data[i], __float2half(factor));
    return;
  }
#endif
  __half2 pair = *(__half2 *)(data + i); // reported here
  *(__half2 *)(data + i) = __hmul2(pair, __float2half2_rn(factor));
}
