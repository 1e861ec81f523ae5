// Each kernel lacks a barrier that -DFIXED puts back. Some of irsift's guesses hide that by leaving threads idle.

#ifdef FIXED
#define BARRIER() __syncthreads()
#else
#define BARRIER()
#endif

// One thread has none to race with.
__global__ void mirror(float *x) {
  __shared__ float s[1024];
  s[threadIdx.x] = x[threadIdx.x];
  BARRIER();
  x[threadIdx.x] = s[blockDim.x - 1 - threadIdx.x];
}

// One warp has no race, but reads sums that nothing has written. Part of a warp first reads lanes that are absent.
__global__ void block_sum(const float *x, float *total) {
  __shared__ float sums[8];
  float sum = x[threadIdx.x];
  for (int d = 16; d > 0; d /= 2)
    sum += __shfl_xor_sync(~0u, sum, d);
  if (threadIdx.x % 32 == 0)
    sums[threadIdx.x / 32] = sum;
  BARRIER();
  if (threadIdx.x < 8)
    atomicAdd(total, sums[threadIdx.x]);
}

// With n = 0 only one side of the race runs.
__global__ void count_bytes(const unsigned char *data, int *counts, int n) {
  __shared__ int bins[256];
  bins[threadIdx.x] = 0;
  BARRIER();
  for (int i = 0; i < n; i++)
    atomicAdd(&bins[(data[i] % 128 + threadIdx.x + 1) % 256], 1);
  __syncthreads();
  counts[threadIdx.x] = bins[threadIdx.x];
}

// A matrix of one element is safe.
__global__ void transpose(const float *in, float *out, int rows, int cols) {
  __shared__ float tile[16][17];
  int x = threadIdx.x;
  int y = threadIdx.y;
  if (y < rows && x < cols)
    tile[y][x] = in[y * cols + x];
  BARRIER();
  if (y < cols && x < rows)
    out[y * rows + x] = tile[x][y];
}

// With a small pitch the first threads race in out, before any two have met in the tile.
__global__ void shift_rows(float *out, int pitch) {
  __shared__ float tile[16][8];
  tile[threadIdx.y][threadIdx.x] = 0;
  __syncthreads();
  float below = tile[(threadIdx.y + 4) % 16][threadIdx.x];
  BARRIER();
  tile[threadIdx.y][threadIdx.x] = 1;
  out[threadIdx.y * pitch + threadIdx.x] = below + threadIdx.y;
}

// With n = 0 no thread comes to either barrier.
__global__ void split_block(int *out, int n) {
  for (int i = 0; i < n; i++) {
#ifndef FIXED
    if (threadIdx.x < 16) {
      __syncthreads();
      continue;
    }
#endif
    __syncthreads();
    out[threadIdx.x] = i;
  }
}

void launch(float *x, unsigned char *data, int *counts, int threads, int m, int n) {
  mirror<<<1, threads>>>(x);
  block_sum<<<1, threads>>>(x, x);
  count_bytes<<<1, 256>>>(data, counts, n);
  transpose<<<1, dim3(16, 16)>>>(x, x, m, n);
  shift_rows<<<1, dim3(8, 16)>>>(x, n);
  split_block<<<1, 64>>>(counts, n);
}
