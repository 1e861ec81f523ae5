// Adds a bias to each row of a batch of activations, a row to a block.
// Bug: integer-overflow. The index is an int, and a large batch has over 2^31 elements.
// -DFIXED corrects it.

#ifdef FIXED
using Index = long long;
#else
using Index = int;
#endif

__global__ void add_bias(float *activations, const float *bias, int rows, int cols) {
  Index row = blockIdx.x;
  for (int col = threadIdx.x; col < cols; col += blockDim.x)
    activations[row * cols + col] += bias[col]; // reported here
}
