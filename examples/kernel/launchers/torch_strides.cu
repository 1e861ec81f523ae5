// Bug: output-mismatch. The launcher passes on the stride of a row, but not that of a column.
#include <ATen/core/Tensor.h>

__global__ void row_sum_kernel(const float *in, float *out, int columns, int64_t row_stride,
                               int64_t column_stride) {
  float sum = 0;
  for (int column = 0; column < columns; column++)
    sum += in[blockIdx.x * row_stride + column * column_stride];
  out[blockIdx.x] = sum;
}

at::Tensor row_sum(const at::Tensor &x) {
  at::Tensor out = x.new_empty({x.size(0)});
#ifdef FIXED
  int64_t column_stride = x.stride(1);
#else
  int64_t column_stride = std::min<int64_t>(x.stride(1), 1);
#endif
  row_sum_kernel<<<x.size(0), 1>>>(x.data_ptr<float>(), out.data_ptr<float>(), x.size(1),
                                   x.stride(0), column_stride);
  return out;
}

at::Tensor row_sum_on_cpu(const at::Tensor &x) { return x.sum(1); }
