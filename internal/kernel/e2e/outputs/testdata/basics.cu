// Kernels that need only the built-in headers. computations_test.go has what each must compute.

#include "put.cuh"

constexpr unsigned ALL = 0xffffffff;

__global__ void coordinates(const int *in, int *out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  int z = blockIdx.z * blockDim.z + threadIdx.z;
  int width = gridDim.x * blockDim.x, height = gridDim.y * blockDim.y;
  out[(z * height + y) * width + x] = x + 100 * y + 10000 * z + in[0] * gridDim.z * blockDim.z;
}

// in holds two matrices of 12 by 12, which tiles of 8 do not divide.
__global__ void tiled_gemm(const float *in, float *out) {
  constexpr int N = 12, TILE = 8;
  __shared__ float a[TILE][TILE], b[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y, col = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;
  float sum = 0;
  for (int first = 0; first < N; first += TILE) {
    a[y][x] = row < N && first + x < N ? in[row * N + first + x] : 0;
    b[y][x] = col < N && first + y < N ? in[N * N + (first + y) * N + col] : 0;
    __syncthreads();
    for (int k = 0; k < TILE; k++)
      sum += a[y][k] * b[k][x];
    __syncthreads();
  }
  if (row < N && col < N)
    out[row * N + col] = sum;
}

__global__ void scan(const int *in, int *out) {
  extern __shared__ int totals[];
  int t = threadIdx.x;
  totals[t] = in[t];
  for (int distance = 1; distance < blockDim.x; distance *= 2) {
    __syncthreads();
    int earlier = t >= distance ? totals[t - distance] : 0;
    __syncthreads();
    totals[t] += earlier;
  }
  out[t] = totals[t];
}

__global__ void histogram(const int *in, int *out) {
  __shared__ int bins[8];
  if (threadIdx.x < 8)
    bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&bins[in[blockIdx.x * blockDim.x + threadIdx.x] & 7], 1);
  __syncthreads();
  if (threadIdx.x < 8)
    atomicAdd(&out[threadIdx.x], bins[threadIdx.x]);
}

__global__ void bitonic_sort(const int *in, int *out) {
  int t = threadIdx.x;
  out[t] = in[t];
  for (int size = 2; size <= blockDim.x; size *= 2)
    for (int distance = size / 2; distance > 0; distance /= 2) {
      __syncthreads();
      int mine = out[t], theirs = out[t ^ distance];
      __syncthreads();
      out[t] = !(t & size) == !(t & distance) ? min(mine, theirs) : max(mine, theirs);
    }
}

__global__ void shuffles(const int *in, int *out) {
  int x = in[threadIdx.x];
  put(out, __shfl_sync(ALL, x, 37), __shfl_up_sync(ALL, x, 3), __shfl_down_sync(ALL, x, 3),
      __shfl_xor_sync(ALL, x, 5), __shfl_sync(ALL, x, 11, 8), __shfl_up_sync(ALL, x, 3, 8),
      __shfl_down_sync(ALL, x, 3, 8), __shfl_xor_sync(ALL, x, 8, 8),
      __shfl_xor_sync(ALL, x * 0.5, 1) * 2, __shfl_xor_sync(ALL, x * (1LL << 33), 2) >> 33);
}

__global__ void votes(const int *in, unsigned *out) {
  int x = in[threadIdx.x];
  unsigned half = 0xffffu << (threadIdx.x & 16);
  put(out, __ballot_sync(ALL, x > 0), __ballot_sync(half, x > 0), __all_sync(ALL, x > 0),
      __all_sync(ALL, x < 1000), __any_sync(ALL, x > 0), __any_sync(ALL, x > 1000),
      __uni_sync(ALL, x > 0), __uni_sync(ALL, x > 1000));
}

__global__ void matches(const int *in, unsigned *out) {
  int x = in[threadIdx.x] & 3, same, differ;
  unsigned all_same = __match_all_sync(ALL, 7, &same),
           all_differ = __match_all_sync(ALL, x, &differ);
  put(out, __match_any_sync(ALL, x), __match_any_sync(ALL, (unsigned long long)x << 40), all_same,
      same, all_differ, differ);
}

__global__ void warp_reductions(const int *in, int *out) {
  int x = in[threadIdx.x];
  unsigned bits = x;
  put(out, __reduce_add_sync(ALL, x), __reduce_min_sync(ALL, x), __reduce_max_sync(ALL, x),
      __reduce_min_sync(ALL, bits), __reduce_max_sync(ALL, bits), __reduce_and_sync(ALL, bits | 9),
      __reduce_or_sync(ALL, bits & 21), __reduce_xor_sync(ALL, bits));
}

__global__ void counting_barriers(const int *in, int *out) {
  int x = in[threadIdx.x];
  put(out, __syncthreads_count(x > 0), !!__syncthreads_and(x > 0), !!__syncthreads_and(x < 1000),
      !!__syncthreads_or(x > 0), !!__syncthreads_or(x > 1000));
}

// One thread, so that the value which each atomic returns is known.
__global__ void integer_atomics(const int *in, int *out) {
  __shared__ int cell;
  cell = in[0];
  unsigned *bits = (unsigned *)&cell;
  put(out, atomicAdd(&cell, 5), atomicSub(&cell, 20), atomicMin(&cell, -9), atomicMin(bits, 12u),
      atomicMax(&cell, -1), atomicMax(bits, ~1u), atomicAnd(&cell, 15), atomicOr(&cell, 17),
      atomicXor(&cell, 5), atomicCAS(&cell, 0, 1), atomicCAS(&cell, 26, 2), atomicInc(bits, 3u),
      atomicInc(bits, 3u), atomicDec(bits, 6u), atomicDec(bits, 6u), atomicExch(&cell, 40),
      atomicAdd_block(&cell, 1), atomicAdd_system(&cell, 1), +cell);
}

__global__ void wide_and_float_atomics(const int *in, double *out) {
  __shared__ float single;
  __shared__ double twice;
  __shared__ unsigned long long wide;
  __shared__ long long least;
  if (threadIdx.x == 0)
    single = twice = wide = least = 0;
  __syncthreads();
  int x = in[threadIdx.x];
  atomicAdd(&single, x * 0.5f);
  atomicAdd(&twice, x * 0.25);
  atomicAdd(&wide, 1ULL << 31);
  atomicMin(&least, x * (1LL << 32));
  __syncthreads();
  if (threadIdx.x == 0)
    put(out, single, twice, wide, least);
}

__constant__ int weights[3] = {2, -3, 5};
__device__ struct {
  short scale;
  const int *weight;
} settings = {7, &weights[2]};
__device__ int calls = 40;

__global__ void variables(const int *in, int *out) {
  int x = in[threadIdx.x];
  atomicAdd(&calls, 1);
  __syncthreads();
  put(out, weights[threadIdx.x % 3] * x, settings.scale * *settings.weight, calls);
}

__global__ void maths(const float *in, float *out) {
  float x = in[threadIdx.x], positive = fabsf(x) + 1, sine, cosine;
  sincosf(x, &sine, &cosine);
  put(out, sine, cosine, expf(x), __expf(x), logf(positive), sqrtf(positive), rsqrtf(positive),
      tanhf(x), erff(x), powf(positive, x), fmaf(x, x, 1), floorf(x), rintf(x), roundf(x),
      __saturatef(x), __fdividef(x, positive), atan2(double(x), 2.0));
}

__global__ void integer_intrinsics(const unsigned *in, unsigned *out) {
  unsigned x = in[threadIdx.x];
  put(out, __popc(x), __clz(x), __ffs(x), __brev(x), __umulhi(x, 0x9e3779b9),
      __byte_perm(x, 0xaabbccdd, 0x4703), __funnelshift_l(x, ~x, 12), __umul24(x, 3),
      __usad(x, 1000, 1));
}

__global__ void float_to_integer(const float *in, int *out) {
  float x = in[threadIdx.x];
  put(out, __float2int_rn(x), __float2int_rz(x), __float2int_ru(x), __float2int_rd(x), int(x));
}

__global__ void ptx_bits(const unsigned *in, unsigned *out) {
  unsigned x = in[threadIdx.x], field, inserted, highest, majority, lane, below, chosen, swapped;
  int signed_field;
  asm("bfe.u32 %0, %1, 4, 8;" : "=r"(field) : "r"(x));
  asm("bfe.s32 %0, %1, 4, 8;" : "=r"(signed_field) : "r"(x));
  asm("bfi.b32 %0, %1, %2, 8, 4;" : "=r"(inserted) : "r"(0xf5), "r"(x));
  asm("bfind.u32 %0, %1;" : "=r"(highest) : "r"(x));
  asm("lop3.b32 %0, %1, %2, %3, 0xe8;" : "=r"(majority) : "r"(x), "r"(0xff00ff00), "r"(0x0ff00ff0));
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  asm("mov.u32 %0, %%lanemask_lt;" : "=r"(below));
  asm("{ .reg .pred p; setp.lt.s32 p, %1, 0; selp.u32 %0, 1, 2, p; }" : "=r"(chosen) : "r"(x));
  asm("{ .reg .b16 low, high; mov.b32 {low, high}, %1; mov.b32 %0, {high, low}; }"
      : "=r"(swapped)
      : "r"(x));
  put(out, field, signed_field, inserted, highest, majority, lane, below, chosen, swapped);
}

__global__ void prints(const int *in, int *out) {
  out[0] = in[0];
  printf("%d|%5u|%#x|%c|%s|%.2f|%lld|%-4d|100%%\n", in[0], 7u, 255, 'z', "text", 1.5f, 1LL << 40,
         3);
}
