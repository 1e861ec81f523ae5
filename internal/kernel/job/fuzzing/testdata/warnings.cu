// Kernels whose faults are harmless, or depend on what their callers promise.

#include <cassert>

__global__ void any_negative(const int *in, int *found) {
  if (in[threadIdx.x] < 0)
    *found = 1;
}

__constant__ int primes[4] = {2, 3, 5, 7};

__global__ void lookup(int *out, int slot) {
  out[blockIdx.x * blockDim.x + threadIdx.x] = primes[slot];
}

__global__ void gather(const int *in, const int *index, int *out) {
  out[threadIdx.x] = in[index[threadIdx.x]];
}

__global__ void stage(int *out) {
  __shared__ int tile[48];
  tile[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[blockIdx.x * blockDim.x + threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}

__global__ void halve(int *out, int size) {
  assert(size % 2 == 0);
  out[threadIdx.x] = size / 2;
}

__global__ void one_past(const int *in, int *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, window[4];
  for (int k = 0; k <= 4; k++)
    window[k] = in[i] ^ k; // always outside
  out[i] = window[in[i] & 3];
}

__global__ void shift(const int *in, const int *index, int *out, int by) {
  int i = threadIdx.x;
  out[i + (by == 123456)] = in[index[i]];
}
