// Bug: out-of-bounds. The kernel takes pairs, and so reads past a tensor of an odd size.
// It needs no manifest.
#include <ATen/core/Tensor.h>
#include <ATen/ops/empty_like.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/library.h>

__global__ void relu_kernel(const float *in, float *out, int64_t n) {
  int64_t i = 2 * (int64_t(blockIdx.x) * blockDim.x + threadIdx.x);
  if (i >= n)
    return;
  out[i] = fmaxf(in[i], 0);
#ifdef FIXED
  if (i + 1 < n)
#endif
    out[i + 1] = fmaxf(in[i + 1], 0);
}

at::Tensor relu(const at::Tensor &x) {
  TORCH_CHECK(x.is_cuda() && x.scalar_type() == at::kFloat);
  at::Tensor in = x.contiguous();
  at::Tensor out = at::empty_like(in);
  int64_t n = in.numel();
  if (n > 0)
    relu_kernel<<<(n + 511) / 512, 256, 0, c10::cuda::getCurrentCUDAStream()>>>(
        in.data_ptr<float>(), out.data_ptr<float>(), n);
  return out;
}

TORCH_LIBRARY(examples, m) { m.def("relu", &relu); }
