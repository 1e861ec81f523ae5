// Averages each element with its two neighbours, through a tile with a halo.
// Bug: out-of-bounds. The shared tile has room for the left halo, but not for the right.
// -DFIXED corrects it.

constexpr int BLOCK = 128;
#ifdef FIXED
constexpr int TILE = BLOCK + 2;
#else
constexpr int TILE = BLOCK + 1;
#endif

__global__ void stencil_halo(const float *in, float *out, int n) {
  __shared__ float tile[TILE];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  tile[t + 1] = in[min(i, n - 1)];
  if (t == 0)
    tile[0] = in[max(i - 1, 0)];
  if (t == blockDim.x - 1)
    tile[t + 2] = in[min(i + 1, n - 1)]; // reported here
  __syncthreads();
  if (i < n)
    out[i] = (tile[t] + tile[t + 1] + tile[t + 2]) / 3;
}
