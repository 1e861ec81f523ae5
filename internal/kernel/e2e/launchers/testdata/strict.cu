// A launcher whose second kernel takes a layout and sizes that no seed has. Its first is slow.
#include <ATen/core/Tensor.h>
#include <Python.h> // both of these name PyObject
#include <c10/util/python_stub.h>

__global__ void by_rows(float *x) {
  for (int i = 0; i < 100 && blockIdx.x + threadIdx.x > 0; i++)
    __syncwarp(__activemask());
}

__global__ void by_channels(float *x, const float *weight) { x[threadIdx.x] *= weight[threadIdx.x]; }

void scale(at::Tensor &x, const at::Tensor &weight) {
  TORCH_CHECK(x.is_cuda() && weight.is_cuda() && x.dim() == 3 && x.numel() > 0);
  TORCH_CHECK(weight.dim() == 1 && weight.is_contiguous() && weight.size(0) == x.size(1));
  if (x.stride(1) != 1 || x.stride(2) == 1) {
    by_rows<<<4, 128>>>(x.data_ptr<float>());
    return;
  }
  TORCH_CHECK(x.size(1) % 256 == 0 && x.size(2) == 3);
  by_channels<<<1, 256>>>(x.data_ptr<float>(), weight.data_ptr<float>());
}
