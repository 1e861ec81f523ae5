// Computes the running totals of a tile in place. The manifest instantiates the template.
// Bug: data-race. In each step, a thread writes its total while another may still be reading it.
// -DFIXED corrects it.

namespace tiles {

template <class T, int SIZE> __global__ void prefix_sum(T *data) {
  __shared__ T totals[SIZE];
  int t = threadIdx.x;
  totals[t] = data[blockIdx.x * SIZE + t];
  for (int distance = 1; distance < SIZE; distance *= 2) {
    __syncthreads();
    T earlier = t >= distance ? totals[t - distance] : T(); // reported here
#ifdef FIXED
    __syncthreads();
#endif
    totals[t] += earlier; // reported here
  }
  data[blockIdx.x * SIZE + t] = totals[t];
}

} // namespace tiles
