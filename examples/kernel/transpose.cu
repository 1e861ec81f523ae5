// Transposes a matrix through a square tile of shared memory.
// Bug: data-race. No barrier separates filling the tile from reading other threads' elements.
// -DFIXED corrects it.

constexpr int TILE = 8;

__global__ void transpose(const float *in, float *out, int rows, int cols) {
  __shared__ float tile[TILE][TILE + 1];
  int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * TILE, top = blockIdx.y * TILE;
  if (top + y < rows && left + x < cols)
    tile[y][x] = in[(top + y) * cols + left + x]; // reported here
#ifdef FIXED
  __syncthreads();
#endif
  if (left + y < cols && top + x < rows)
    out[(left + y) * rows + top + x] = tile[x][y]; // reported here
}
