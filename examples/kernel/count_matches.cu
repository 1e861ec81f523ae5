// Counts the elements that equal a key, with one vote in each warp.
// Bug: warp-mask. The vote names every lane, but those past the end go on to the barrier.
// -DFIXED corrects it.

__global__ void count_matches(const int *in, int *counts, int n, int key) {
  __shared__ int by_warp[4];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  unsigned votes = 0, mask = 0xffffffff;
#ifdef FIXED
  mask = __ballot_sync(mask, i < n);
#endif
  if (i < n)
    votes = __ballot_sync(mask, in[i] == key); // reported here
  if (t % 32 == 0)
    by_warp[t / 32] = __popc(votes);
  __syncthreads();
  if (t == 0) {
    int count = 0;
    for (int warp = 0; warp < blockDim.x / 32; warp++)
      count += by_warp[warp];
    counts[blockIdx.x] = count;
  }
}
