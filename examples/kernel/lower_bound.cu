// Finds where each key belongs in a sorted table.
// Bug: hang. Once two bounds are adjacent, moving the lower to the middle moves nothing.
// -DFIXED corrects it.

__global__ void lower_bound(const int *table, int size, const int *keys, int *places, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  int low = 0, high = size;
  while (low < high) { // reported here
    int middle = (low + high) / 2;
    if (table[middle] >= keys[i])
      high = middle;
    else
#ifdef FIXED
      low = middle + 1;
#else
      low = middle;
#endif
  }
  places[i] = low;
}
