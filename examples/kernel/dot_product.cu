// Computes each block's share of a dot product.
// Bug: uninitialized-read. Threads past the end leave their shared slot unwritten, and it is
// summed. -DFIXED corrects it.

__global__ void dot_product(const float *a, const float *b, float *shares, int n) {
  __shared__ float products[128];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
#ifdef FIXED
  products[t] = 0;
#endif
  if (i < n)
    products[t] = a[i] * b[i];
  __syncthreads();
  if (t == 0) {
    float sum = 0;
    for (int slot = 0; slot < blockDim.x; slot++)
      sum += products[slot]; // reported here
    shares[blockIdx.x] = sum;
  }
}
