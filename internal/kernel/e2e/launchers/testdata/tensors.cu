// Each launcher has a bug that plain tensors show.
#include <ATen/Dispatch.h>
#include <ATen/core/Tensor.h>
#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAGuard.h>

#include <map>

#ifdef FIXED
constexpr bool fixed = true;
#else
constexpr bool fixed = false;
#endif

__global__ void fill_row(float *x) { x[size_t(blockIdx.x) + blockIdx.y] = 1; }

// A grid may have only 65,535 blocks along y.
void fill(at::Tensor &x) {
  TORCH_CHECK(x.is_cuda() && x.dim() == 1 && x.is_contiguous() && x.numel() > 0 && x.numel() < INT_MAX);
  fill_row<<<fixed ? dim3(x.numel()) : dim3(1, x.numel()), 1>>>(x.data_ptr<float>());
}

template <class T> __global__ void add_bias(T *x, const T *bias) {
  extern __shared__ double bytes[];
  T *staged = reinterpret_cast<T *>(bytes);
  staged[threadIdx.x] = bias ? bias[threadIdx.x] : 1;
  x[size_t(blockIdx.x) * blockDim.x + threadIdx.x] += staged[threadIdx.x];
}

static const std::map<std::string, bool> other_modes = {{"lean", true}};

// Only one type, in one mode, has too little shared memory.
at::Tensor biased(const at::Tensor &x, const std::optional<at::Tensor> &bias, at::IntArrayRef shape,
                  const std::string &mode) {
  TORCH_CHECK(x.is_cuda() && x.dim() == 2 && x.numel() > 0 && x.size(0) < 1000 && x.size(1) <= 1024);
  TORCH_CHECK(shape.size() == 1 && shape[0] == x.size(1));
  TORCH_CHECK(!bias || (bias->is_cuda() && bias->is_contiguous() && bias->sizes() == shape));
  TORCH_CHECK(mode == "roomy" || other_modes.at(mode));
  c10::cuda::CUDAGuard guard(x.device());
  at::Tensor y = x.clone(at::MemoryFormat::Contiguous);
  AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), "biased", [&] {
    size_t each = mode == "roomy" ? 8 : fixed ? sizeof(scalar_t) : 4;
    add_bias<<<x.size(0), x.size(1), each * x.size(1)>>>(y.data_ptr<scalar_t>(),
                                                         bias ? bias->data_ptr<scalar_t>() : nullptr);
  });
  C10_CUDA_KERNEL_LAUNCH_CHECK();
  return y;
}

__global__ void total_kernel(const float *x, float *total) {
  float value = x[threadIdx.x];
  fixed ? atomicAdd(total, value) : *total += value;
}

// ATen's own operators come before and after the kernel.
std::tuple<at::Tensor, at::Tensor> mean(const at::Tensor &x) {
  TORCH_CHECK(x.is_cuda() && x.numel() > 0 && x.numel() <= 1024);
  at::Tensor in = x.to(at::kFloat).contiguous();
  at::Tensor total = in.new_zeros({1});
  total_kernel<<<1, in.numel()>>>(in.data_ptr<float>(), total.data_ptr<float>());
  return {total.div(in.numel()), total};
}

__global__ void count_up(float *x) { x[threadIdx.x] = threadIdx.x; }

// The last element is never written.
at::Tensor positions(const at::Tensor &x) {
  TORCH_CHECK(x.is_cuda() && x.numel() > 1 && x.numel() <= 1024);
  at::Tensor y = x.new_empty({x.numel()}, at::kFloat);
  count_up<<<1, x.numel() - !fixed>>>(y.data_ptr<float>());
  return y;
}
