// Sums an array in one launch: the block that finishes last adds up the shares of all.
// Bug: data-race. With no fence, a block's ticket can be seen before its share is.
// -DFIXED corrects it.

__device__ unsigned tickets = 0;

__global__ void last_block_sum(const int *in, int *shares, int *total, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  __shared__ int share;
  if (threadIdx.x == 0)
    share = 0;
  __syncthreads();
  atomicAdd(&share, i < n ? in[i] : 0);
  __syncthreads();
  if (threadIdx.x != 0)
    return;
  shares[blockIdx.x] = share; // reported here
#ifdef FIXED
  __threadfence();
#endif
  if (atomicInc(&tickets, gridDim.x - 1) == gridDim.x - 1) {
    __threadfence();
    int sum = 0;
    for (int block = 0; block < gridDim.x; block++)
      sum += shares[block]; // reported here
    *total = sum;
  }
}
