// Counts the positive elements of an array.
// Bug: data-race. Each block adds its count to the total with a plain read and write.
// -DFIXED corrects it.

__global__ void count_positive(const int *in, unsigned *total, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int count = __syncthreads_count(i < n && in[i] > 0);
  if (threadIdx.x == 0) {
#ifdef FIXED
    atomicAdd(total, count);
#else
    *total += count; // reported here
#endif
  }
}
