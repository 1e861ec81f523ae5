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

__global__ void add_corners(const float *boxes, float *sums) {
  for (int i = 0; i < 4; i++)
    sums[threadIdx.x] += boxes[threadIdx.x * 4 + i];
}

static at::Tensor corner_sums(const at::Tensor &boxes) {
  at::Tensor sums = boxes.new_zeros({boxes.size(0)});
  add_corners<<<1, boxes.size(0)>>>(boxes.data_ptr<float>(), sums.data_ptr<float>());
  return sums;
}

at::Tensor any_row_width(const at::Tensor &boxes) {
  TORCH_CHECK(boxes.is_cuda() && boxes.is_contiguous() && boxes.numel() > 0 && boxes.size(0) <= 1024);
  MISSING_CHECK(boxes.dim() == 2 && boxes.size(1) == 4);
  return corner_sums(boxes);
}

at::Tensor any_row_width_in_a_copy(const at::Tensor &boxes) {
  TORCH_CHECK(boxes.is_cuda() && boxes.numel() > 0 && boxes.size(0) <= 1024);
  MISSING_CHECK(boxes.dim() == 2 && boxes.size(1) == 4);
  return corner_sums(boxes.contiguous().clone());
}

__global__ void number_segments(float *x, const int64_t *offsets, int64_t count) {
  int64_t end = 1;
#ifdef FIXED
  while (end < count && offsets[end] <= threadIdx.x)
#else
  while (offsets[end] <= threadIdx.x)
#endif
    end++;
  x[threadIdx.x] = end - 1;
}

void any_offsets(at::Tensor &x, const at::Tensor &offsets) {
  check_vector(x);
  check_vector(offsets);
  TORCH_CHECK(x.numel() >= 8 && offsets.numel() >= 2 && offsets.numel() <= 4);
  number_segments<<<1, x.numel()>>>(x.data_ptr<float>(), offsets.data_ptr<int64_t>(), offsets.numel());
}

__global__ void look_up(const float *table, float *keys) {
  int key = keys[threadIdx.x];
#ifdef FIXED
  key = max(0, min(key, int(blockDim.x) - 1));
#endif
  keys[threadIdx.x] = table[key];
}

void any_float_indices(const at::Tensor &table, at::Tensor &keys) {
  check_vector(table);
  check_vector(keys);
  TORCH_CHECK(keys.numel() > 0 && keys.numel() == table.numel());
  TORCH_CHECK(keys.abs().max().item<float>() < 1000);
  look_up<<<1, keys.numel()>>>(table.data_ptr<float>(), keys.data_ptr<float>());
}

__global__ void weigh(float *x, const float *weight) {
  x[blockIdx.x * blockDim.x + threadIdx.x] *= weight[threadIdx.x];
}

void any_weight(at::Tensor &x, const at::Tensor &weight) {
  TORCH_CHECK(x.is_cuda() && x.is_contiguous() && x.dim() == 2 && x.numel() > 0 && x.numel() <= 1024);
  TORCH_CHECK(weight.is_cuda() && weight.is_contiguous() && weight.numel() > 0);
  MISSING_CHECK(weight.numel() == x.size(-1));
  weigh<<<x.size(0), x.size(1)>>>(x.data_ptr<float>(), weight.data_ptr<float>());
}

__global__ void gate(const float *x, float *y) {
  const float *row = x + blockIdx.x * 2 * blockDim.x;
  y[blockIdx.x * blockDim.x + threadIdx.x] = row[threadIdx.x] * row[blockDim.x + threadIdx.x];
}

void any_gated_output(const at::Tensor &x, at::Tensor &y) {
  TORCH_CHECK(x.is_cuda() && x.is_contiguous() && x.dim() == 2 && x.numel() > 0 && x.numel() <= 1024);
  TORCH_CHECK(y.is_cuda() && y.is_contiguous() && y.numel() > 0 && x.size(1) % 2 == 0);
  MISSING_CHECK(y.numel() >= x.numel() / 2);
  gate<<<x.size(0), x.size(1) / 2>>>(x.data_ptr<float>(), y.data_ptr<float>());
}

__global__ void spread(at::PackedTensorAccessor32<float, 2> from, at::PackedTensorAccessor32<float, 3> to) {
  to[blockIdx.x][blockIdx.y][threadIdx.x] = from[blockIdx.x][blockIdx.y];
}

void any_accessor_sizes(const at::Tensor &from, at::Tensor &to) {
  TORCH_CHECK(from.is_cuda() && from.numel() > 0 && to.is_cuda() && to.is_contiguous());
  TORCH_CHECK(to.numel() > 0 && to.numel() <= 1024);
  MISSING_CHECK(from.size(0) == to.size(0) && from.size(1) == to.size(1));
  spread<<<dim3(to.size(0), to.size(1)), to.size(2)>>>(from.packed_accessor32<float, 2>(),
                                                       to.packed_accessor32<float, 3>());
}

void any_device(const at::Tensor &x, at::Tensor &y) {
  TORCH_CHECK(y.numel() > 0);
  MISSING_CHECK(x.is_cuda());
  int processors = 0;
  cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, x.get_device());
  mark_first<<<processors > 0, 1>>>(y.data_ptr<float>());
}

#ifndef FIXED
__global__ void mark_last(float *x, int64_t count) { x[count - 1] = 1; }

// No case can show that it passes unless x is empty, since x would then be too large.
void maybe_empty_and_huge(at::Tensor &x) {
  TORCH_CHECK(x.is_cuda() && x.dim() == 5 && x.size(1) == 512);
  TORCH_CHECK(x.size(2) == 512 && x.size(3) == 512 && x.size(4) == 512);
  mark_last<<<1, 1>>>(x.data_ptr<float>(), x.numel());
}
#endif
