// An operator with a block for each row, and a reduction in shared memory.
#include <ATen/core/Tensor.h>
#include <c10/cuda/CUDAStream.h>

constexpr int threads = 128;

__global__ void rms_norm_kernel(float *out, const float *in, const float *weight, int columns) {
  __shared__ float sums[threads];
  const float *row = in + blockIdx.x * columns;
  float sum = 0;
  for (int i = threadIdx.x; i < columns; i += threads)
    sum += row[i] * row[i];
  sums[threadIdx.x] = sum;
  __syncthreads();
  for (int step = threads / 2; step > 0; step /= 2) {
    if (threadIdx.x < step)
      sums[threadIdx.x] += sums[threadIdx.x + step];
    __syncthreads();
  }
  float scale = rsqrtf(sums[0] / columns + 1e-6f);
  for (int i = threadIdx.x; i < columns; i += threads)
    out[blockIdx.x * columns + i] = row[i] * scale * weight[i];
}

void rms_norm(at::Tensor &out, const at::Tensor &in, const at::Tensor &weight) {
  TORCH_CHECK(in.is_cuda() && in.dim() == 2 && in.is_contiguous());
  TORCH_CHECK(out.sizes() == in.sizes() && weight.numel() == in.size(1));
  rms_norm_kernel<<<in.size(0), threads, 0, c10::cuda::getCurrentCUDAStream()>>>(
      out.data_ptr<float>(), in.data_ptr<float>(), weight.data_ptr<float>(), in.size(1));
}
