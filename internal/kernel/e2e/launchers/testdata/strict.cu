// A launcher whose second kernel takes a layout and sizes that no seed has. Its first is slow.
#include <ATen/TensorUtils.h>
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

__global__ void add_points(float *a, const float *b) { a[threadIdx.x] += b[threadIdx.x]; }

// Its checks are inside libtorch.
void move_points(at::Tensor &a, const at::Tensor &b) {
  at::TensorArg a_arg{a, "a", 1}, b_arg{b, "b", 2};
  at::checkSameGPU(__func__, a_arg, b_arg);
  at::checkAllContiguous(__func__, {a_arg, b_arg});
  at::checkSize(__func__, a_arg, {a.size(0), 1, 23});
  at::checkSize(__func__, b_arg, {a.size(0), 37, 23});
  TORCH_CHECK(a.numel() > 0);
  add_points<<<1, 23>>>(a.data_ptr<float>(), b.data_ptr<float>());
}
