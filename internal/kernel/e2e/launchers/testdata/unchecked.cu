// Each launcher is correct for the arguments that it is meant for, and lacks one check of them.
#include <ATen/core/Tensor.h>

#ifdef FIXED
#define MISSING_CHECK(condition) TORCH_CHECK(condition)
#else
#define MISSING_CHECK(condition)
#endif

static void check_vector(const at::Tensor &x) {
  TORCH_CHECK(x.is_cuda() && x.dim() == 1 && x.is_contiguous() && x.numel() <= 1024);
}

__global__ void add(const float *x, float *y) { y[threadIdx.x] += x[threadIdx.x]; }

void any_sizes(const at::Tensor &x, at::Tensor &y) {
  check_vector(x);
  check_vector(y);
  TORCH_CHECK(x.numel() > 0 && y.numel() > 0);
  MISSING_CHECK(x.numel() == y.numel());
  add<<<1, x.numel()>>>(x.data_ptr<float>(), y.data_ptr<float>());
}

__global__ void reverse_fours(float4 *x) {
  float4 four = x[threadIdx.x];
  x[threadIdx.x] = {four.w, four.z, four.y, four.x};
}

void any_offset(at::Tensor &x) {
  check_vector(x);
  TORCH_CHECK(x.numel() >= 4);
  MISSING_CHECK(uintptr_t(x.data_ptr()) % 16 == 0);
  reverse_fours<<<1, x.numel() / 4>>>(reinterpret_cast<float4 *>(x.data_ptr<float>()));
}

struct Operands {
  void *x, *y;
  int64_t unset[8];
};

__global__ void accumulate(Operands operands) {
  atomicAdd(static_cast<float *>(operands.y) + threadIdx.x, static_cast<float *>(operands.x)[threadIdx.x]);
}

void any_type(const at::Tensor &x, at::Tensor &y) {
  check_vector(x);
  check_vector(y);
  TORCH_CHECK(x.numel() > 0 && x.numel() == y.numel() && x.scalar_type() == at::kFloat);
  MISSING_CHECK(y.scalar_type() == at::kFloat);
  Operands operands;
  operands.x = x.data_ptr();
  operands.y = y.data_ptr();
  accumulate<<<1, x.numel()>>>(operands);
}

__global__ void gather(const float *x, const int64_t *index, float *y) {
  int64_t from = index[threadIdx.x];
#ifdef FIXED
  from = max(0l, min(from, blockDim.x - 1l));
#endif
  y[threadIdx.x] = x[from];
}

at::Tensor any_indices(const at::Tensor &x, const at::Tensor &index) {
  check_vector(x);
  check_vector(index);
  TORCH_CHECK(x.numel() > 0 && x.numel() == index.numel());
  at::Tensor y = x.new_empty(x.sizes());
  gather<<<1, x.numel()>>>(x.data_ptr<float>(), index.data_ptr<int64_t>(), y.data_ptr<float>());
  return y;
}

__global__ void clear(float *x) { x[threadIdx.x] = 0; }

void any_width(at::Tensor &x, int64_t width) {
  check_vector(x);
  TORCH_CHECK(x.numel() > 0 && width > 0 && width <= 1024);
  MISSING_CHECK(width <= x.numel());
  clear<<<1, width>>>(x.data_ptr<float>());
}

__global__ void mark_first(float *x) { *x = 1; }

void maybe_empty(at::Tensor &x) {
  check_vector(x);
  MISSING_CHECK(x.numel() > 0);
  mark_first<<<1, 1>>>(x.data_ptr<float>());
}

__global__ void shift(float *x, const float *bias, bool adds) {
  if (adds)
    x[threadIdx.x] += *bias;
}

void maybe_none(at::Tensor &x, const std::optional<at::Tensor> &bias, bool adds) {
  check_vector(x);
  TORCH_CHECK(x.numel() > 0 && (!bias || (bias->is_cuda() && bias->numel() > 0)));
  MISSING_CHECK(bias || !adds);
  shift<<<1, x.numel()>>>(x.data_ptr<float>(), bias ? bias->data_ptr<float>() : nullptr, adds);
}

__global__ void clear_entries(float *table, int64_t stride) {
  *reinterpret_cast<float4 *>(table + threadIdx.x * stride) = {};
}

void any_rank(at::Tensor &table) {
  TORCH_CHECK(table.is_cuda() && table.is_contiguous() && table.storage_offset() == 0);
  TORCH_CHECK(table.numel() >= 4 && table.size(0) <= 1024);
  TORCH_CHECK(table.dim() == 1 || table.stride(0) % 4 == 0);
  MISSING_CHECK(table.dim() > 1);
  clear_entries<<<1, table.size(0)>>>(table.data_ptr<float>(), table.stride(0));
}
