// Kernels that need a toolkit's headers or libdevice. computations_test.go has what each must compute.

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/warp/warp_scan.cuh>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "put.cuh"

namespace cg = cooperative_groups;

__global__ void libdevice_maths(const float *in, float *out) {
  float x = in[threadIdx.x];
  put(out, erfinvf(x), normcdfinvf(x), normcdff(x), erfcinvf(x), sinpif(x), rcbrtf(x),
      norm3df(x, 1, 2), j0f(x), erfinv(double(x)));
}

// in holds 1, 3 and a number far below the last place of 1.
__global__ void rounding_modes(const float *in, float *out) {
  float one = in[0], three = in[1], tiny = in[2];
  put(out, __fadd_rn(one, tiny), __fadd_ru(one, tiny), __fadd_rd(one, -tiny), __fadd_rz(-one, tiny),
      __fdiv_rd(one, three), __fdiv_ru(one, three), __fmaf_ru(tiny, tiny, one),
      __double2float_rd(1.0 / three), __int2float_ru(16777216 + int(one)),
      __int2float_rz(16777216 + int(three)));
}

__global__ void half_arithmetic(const float *in, float *out) {
  __half x = in[threadIdx.x], y = 1.5f;
  put(out, x + y, x - y, x * y, x / __half(4.f), __hfma(x, y, y), -x, __habs(x), __hmax(x, y),
      x < y, hfloor(x), __shfl_xor_sync(0xffffffff, x, 1));
}

__global__ void bfloat16_arithmetic(const float *in, float *out) {
  __nv_bfloat16 x = in[threadIdx.x], y = 1.5f;
  put(out, x + y, x - y, x * y, x / __nv_bfloat16(4.f), __hfma(x, y, y), -x, __habs(x),
      __hmax(x, y), x < y, hfloor(x), __shfl_xor_sync(0xffffffff, x, 1));
}

template <class Pair> __device__ void pair_arithmetic(Pair x, Pair y, float *out) {
  Pair sum = __hadd2(x, y), fused = __hfma2(x, y, y), greater = __hgt2(x, y);
  put(out, __low2float(sum), __high2float(sum), __low2float(fused), __high2float(fused),
      __low2float(greater), __high2float(greater), __low2float(__lowhigh2highlow(x)));
}

__global__ void half2_arithmetic(const float *in, float *out) {
  float x = in[threadIdx.x];
  pair_arithmetic(__floats2half2_rn(x, -x), __floats2half2_rn(1.5f, 2), out);
}

__global__ void bfloat162_arithmetic(const float *in, float *out) {
  float x = in[threadIdx.x];
  pair_arithmetic(__floats2bfloat162_rn(x, -x), __floats2bfloat162_rn(1.5f, 2), out);
}

__global__ void narrow_conversions(const float *in, unsigned short *out) {
  float x = in[threadIdx.x];
  put(out, __half_as_ushort(__float2half_rn(x)), __half_as_ushort(__float2half_rz(x)),
      __half_as_ushort(__float2half_ru(x)), __half_as_ushort(__float2half_rd(x)),
      __bfloat16_as_ushort(__float2bfloat16_rn(x)), __bfloat16_as_ushort(__float2bfloat16_rz(x)));
}

__global__ void narrow_atomics(const int *in, float *out) {
  __shared__ __half single[2];
  __shared__ __half2 pair;
  __shared__ __nv_bfloat162 brain;
  if (threadIdx.x == 0)
    single[0] = single[1] = pair.x = pair.y = 0.f, brain.x = brain.y = 0.f;
  __syncthreads();
  atomicAdd(&single[1], __int2half_rn(in[0]));
  atomicAdd(&pair, __floats2half2_rn(1, 0.5f));
  atomicAdd(&brain.y, __int2bfloat16_rn(in[0]));
  __syncthreads();
  if (threadIdx.x == 0)
    put(out, single[0], single[1], pair.x, pair.y, brain.x, brain.y);
}

__global__ void group_tiles(const int *in, int *out) {
  cg::thread_block block = cg::this_thread_block();
  cg::thread_block_tile<8> tile = cg::tiled_partition<8>(block);
  int x = in[block.thread_rank()];
  block.sync();
  put(out, tile.thread_rank(), tile.meta_group_rank(), tile.shfl(x, 2), tile.ballot(x > 0),
      cg::reduce(tile, x, cg::plus<int>()), cg::reduce(tile, float(x), cg::greater<float>()),
      cg::inclusive_scan(tile, x));
}

__global__ void cub_block_reduce(const int *in, int *out) {
  using Reduce = cub::BlockReduce<int, 96>;
  using Raking = cub::BlockReduce<float, 96, cub::BLOCK_REDUCE_RAKING>;
  __shared__ Reduce::TempStorage first;
  __shared__ Raking::TempStorage second, third;
  int x = in[threadIdx.x], sum = Reduce(first).Sum(x);
  float greatest = Raking(second).Reduce(float(x), [](float a, float b) { return fmaxf(a, b); });
  float partial = Raking(third).Sum(float(x), 50);
  if (threadIdx.x == 0)
    put(out, sum, greatest, partial);
}

__global__ void cub_block_scan(const int *in, int *out) {
  using Scan = cub::BlockScan<int, 96>;
  __shared__ Scan::TempStorage storage;
  int before, total;
  Scan(storage).ExclusiveSum(in[threadIdx.x], before, total);
  put(out, before, total);
}

__global__ void cub_radix_sort(const int *in, int *out) {
  using Sort = cub::BlockRadixSort<int, 64, 2>;
  __shared__ Sort::TempStorage storage;
  int keys[2] = {in[2 * threadIdx.x], in[2 * threadIdx.x + 1]};
  Sort(storage).Sort(keys);
  put(out, keys[0], keys[1]);
}

__global__ void cub_warp_scan(const float *in, float *out) {
  using Scan = cub::WarpScan<float>;
  __shared__ Scan::TempStorage storage[2];
  Scan(storage[threadIdx.x / 32]).InclusiveSum(in[threadIdx.x], out[threadIdx.x]);
}
