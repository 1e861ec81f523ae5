// Counts bytes into 16 bins of global memory.
// Bug: data-race. The atomic has the scope of a block, and all blocks share the bins.
// -DFIXED corrects it.

__global__ void histogram(const unsigned char *bytes, unsigned *bins, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
#ifdef FIXED
    atomicAdd(&bins[bytes[i] / 16], 1u);
#else
    atomicAdd_block(&bins[bytes[i] / 16], 1u); // reported here
#endif
  }
}
