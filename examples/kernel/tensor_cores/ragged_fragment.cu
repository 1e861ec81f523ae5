// Bug: out-of-bounds. A fragment always has 16 rows, and the last tile may have fewer.
// It needs a CUDA toolkit.
#include <mma.h>

using namespace nvcuda::wmma;

__global__ void ragged_fragment(const half *a, const half *b, float *c, int rows) {
  __shared__ alignas(32) float result[16][16];
  int first = blockIdx.x * 16;
  const half *tile = a + first * 16;
#ifdef FIXED
  __shared__ alignas(32) half padded[16 * 16];
  for (int i = threadIdx.x; i < 16 * 16; i += 32)
    padded[i] = first + i / 16 < rows ? tile[i] : half(0);
  __syncwarp();
  tile = padded;
#endif
  fragment<matrix_a, 16, 16, 16, half, row_major> x;
  fragment<matrix_b, 16, 16, 16, half, row_major> y;
  fragment<accumulator, 16, 16, 16, float> sum;
  fill_fragment(sum, 0);
  load_matrix_sync(x, tile, 16); // reported here
  load_matrix_sync(y, b, 16);
  mma_sync(sum, x, y, sum);
  store_matrix_sync(result[0], sum, 16, mem_row_major);
  __syncwarp();
  for (int i = threadIdx.x; i < 16 * 16 && first + i / 16 < rows; i += 32)
    c[first * 16 + i] = result[i / 16][i % 16];
}
