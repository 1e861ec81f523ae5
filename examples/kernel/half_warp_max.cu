// Finds the greatest of every 16 elements, with each half of a warp working on its own.
// Bug: warp-mask. The upper half names the lanes of the lower in its mask, and not its own.
// -DFIXED corrects it.

__global__ void half_warp_max(const int *in, int *greatest) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, value = in[i];
#ifdef FIXED
  unsigned mask = 0xffffu << (threadIdx.x & 16);
#else
  unsigned mask = 0xffffu;
#endif
  for (int distance = 8; distance > 0; distance /= 2)
    value = max(value, __shfl_xor_sync(mask, value, distance, 16)); // reported here
  if (i % 16 == 0)
    greatest[i / 16] = value;
}
