// Bug: integer-overflow. A row's offset is an int, which a tensor of 2^31 elements overflows.
// It uses PyTorch's stable ABI, and needs no manifest.
#include <torch/csrc/stable/tensor.h>

__global__ void double_rows_kernel(float *matrix, int columns) {
  int row = blockIdx.x;
#ifdef FIXED
  float *start = matrix + int64_t(row) * columns;
#else
  float *start = matrix + row * columns;
#endif
  for (int64_t column = threadIdx.x; column < columns; column += blockDim.x)
    start[column] *= 2;
}

void double_rows(torch::stable::Tensor &matrix) {
  STD_TORCH_CHECK(matrix.is_cuda() && matrix.dim() == 2 && matrix.is_contiguous());
  STD_TORCH_CHECK(matrix.scalar_type() == torch::headeronly::ScalarType::Float);
  STD_TORCH_CHECK(matrix.size(0) <= INT_MAX && matrix.size(1) <= INT_MAX);
  if (matrix.numel() > 0)
    double_rows_kernel<<<matrix.size(0), 64>>>(static_cast<float *>(matrix.data_ptr()),
                                               matrix.size(1));
}
