// cp.async, the barriers and pipelines of libcu++, a grid's barrier, branches in inline PTX, and arithmetic on
// packed integers.
#include <cooperative_groups.h>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda_pipeline.h>

#include "check.cuh"

namespace cg = cooperative_groups;

constexpr int threads = 64, tiles = 6;
__device__ alignas(16) int numbers[tiles * threads];

__global__ void count_together() {
  numbers[blockIdx.x * threads + threadIdx.x] = blockIdx.x * threads + threadIdx.x;
  cg::this_grid().sync();
  int other = (blockIdx.x + 1) % tiles * threads + threadIdx.x;
  CHECK(numbers[other] == other);
}

__global__ void copy_in_part() {
  __shared__ int4 pieces[4];
  __pipeline_memcpy_async(&pieces[0], numbers + 4, 16);
  __pipeline_commit();
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(&pieces[1])), "l"(numbers + 260), "r"(threadIdx.x + 5) : "memory");
  asm volatile("{ .reg .pred p; setp.eq.u32 p, %2, 0; cp.async.ca.shared.global [%0], [%1], 16, p; }" ::"r"(shared_address(&pieces[2])), "l"(0l), "r"(threadIdx.x) : "memory");
  long policy;
  asm volatile("createpolicy.fractional.L2::evict_first.b64 %0, 1.0;" : "=l"(policy));
  asm volatile("cp.async.cg.shared.global.L2::cache_hint [%0], [%1], 16, %2;" ::"r"(shared_address(&pieces[3])), "l"(numbers + 8), "l"(policy) : "memory");
  __pipeline_commit();
  __pipeline_wait_prior(1);
  CHECK(pieces[0].w == 7);
  __pipeline_wait_prior(0);
  CHECK(pieces[1].x == 260 && pieces[1].y == 261 % 256 && pieces[1].z == 0 && pieces[2].x == 0);
  CHECK(pieces[3].w == 11);
}

__global__ void stream_tiles() {
  __shared__ alignas(16) int stages[2][threads];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  cg::thread_block block = cg::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, &state);
  int mirrored = threads - 1 - threadIdx.x;
  for (int tile = 0, fetched = 0; tile < tiles; tile++) {
    for (; fetched < min(tiles, tile + 2); fetched++) {
      pipeline.producer_acquire();
      cuda::memcpy_async(block, stages[fetched % 2], numbers + fetched * threads, sizeof stages[0], pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    CHECK(stages[tile % 2][mirrored] == tile * threads + mirrored);
    pipeline.consumer_release();
  }
  if (threadIdx.x == 0)
    init(&barrier, threads);
  block.sync();
  cuda::memcpy_async(block, stages[0], numbers, cuda::aligned_size_t<16>(sizeof stages[0]), barrier);
  barrier.arrive_and_wait();
  CHECK(stages[0][mirrored] == mirrored);
}

__global__ void branch() {
  unsigned sum, leader, is_leader;
  asm("{ .reg .pred done; .reg .u32 i; mov.u32 %0, 0; mov.u32 i, %1;\n"
      "top: setp.eq.u32 done, i, 0; @done bra end; add.u32 %0, %0, i; sub.u32 i, i, 1; bra.uni top; end: }"
      : "=r"(sum) : "r"(threadIdx.x));
  CHECK(sum == threadIdx.x * (threadIdx.x + 1) / 2);
  int loaded = -1;
  asm volatile("{ .reg .pred p; setp.lt.and.u32 p, %2, 4, 1; @p ld.s32 %0, [%1 + (1 << 2)]; }"
               : "+r"(loaded) : "l"(threadIdx.x < 4 ? numbers : nullptr), "r"(threadIdx.x));
  CHECK(loaded == (threadIdx.x < 4 ? 1 : -1));
  asm volatile("{ .reg .pred p; elect.sync %0|p, -1; selp.u32 %1, 1, 0, p; }" : "=r"(leader), "=r"(is_leader));
  CHECK(__ballot_sync(-1, is_leader) == 1u << __shfl_sync(-1, leader, __ffs(__ballot_sync(-1, is_leader)) - 1));
}

#define PTX(text, a, b, c) [&] { unsigned d; asm(text " %0, %1, %2, %3;" : "=r"(d) : "r"(a), "r"(b), "r"(c)); return d; }()

__device__ int part(unsigned word, int i, int bits, bool has_sign) {
  word <<= 32 - bits * (i + 1);
  return has_sign ? int(word) >> (32 - bits) : word >> (32 - bits);
}

template <class Operation>
__device__ unsigned on_parts(unsigned a, unsigned b, int bits, bool has_sign, Operation operation) {
  unsigned result = 0;
  for (int i = 0; i < 32 / bits; i++)
    result |= (operation(part(a, i, bits, has_sign), part(b, i, bits, has_sign)) & ((1 << bits) - 1)) << bits * i;
  return result;
}

__global__ void pack() {
  unsigned a = threadIdx.x * 2654435761u, b = threadIdx.x % 5 ? ~a * 40503 >> threadIdx.x % 3 : a;
  auto clamp = [](int x, int least, int most) { return max(least, min(most, x)); };
#define ON_PARTS(bits, has_sign, result) on_parts(a, b, bits, has_sign, [&](int x, int y) -> int { return result; })
  CHECK(PTX("vadd4.u32.u32.u32", a, b, 0) == ON_PARTS(8, false, x + y));
  CHECK(PTX("vsub4.s32.s32.s32.sat", a, b, 0) == ON_PARTS(8, true, clamp(x - y, -128, 127)));
  CHECK(PTX("vadd2.u32.u32.u32.sat", a, b, 0) == ON_PARTS(16, false, min(x + y, 65535)));
  CHECK(PTX("vavrg2.s32.s32.s32", a, b, 0) == ON_PARTS(16, true, roundf((x + y) / 2.f)));
  CHECK(PTX("vmin4.s32.s32.s32", a, b, 0) == ON_PARTS(8, true, min(x, y)));
  CHECK(PTX("vmax2.u32.u32.u32", a, b, 0) == ON_PARTS(16, false, max(x, y)));
  CHECK(PTX("vset4.s32.s32.le", a, b, 0) == ON_PARTS(8, true, x <= y));
  unsigned distances = ON_PARTS(8, false, abs(x - y));
  CHECK(PTX("vabsdiff4.u32.u32.u32.add", a, b, 9) == __dp4a(distances, 0x01010101u, 9u));
  CHECK(PTX("dp2a.hi.s32.u32", a, b, 1) == 1 + part(a, 0, 16, true) * part(b, 2, 8, false) + part(a, 1, 16, true) * part(b, 3, 8, false));
  CHECK(PTX("fns.b32", 0xaaaaaaaa, 3, 2) == 5 && PTX("fns.b32", 0xaaaaaaaa, 2, -1) == 1 && PTX("fns.b32", 1, 1, 1) == ~0u);
  CHECK(PTX("prmt.b32.f4e", a, b, 1) == __byte_perm(a, b, 0x4321) && PTX("prmt.b32.ecr", a, b, 2) == __byte_perm(a, b, 0x2210));
  CHECK(PTX("cvt.pack.sat.s8.s32.b32", -300, 5, 0xabcd) == 0xabcd8005);
  unsigned tie;
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(tie) : "f"(__uint_as_float(0xbf801000)));
  CHECK(tie >> 13 == 0xbf802000 >> 13);
}

template <class T> struct Sizes {
  template <int N> static __device__ int times(int one) { return one * N * sizeof(T); }
  template <class Other> __device__ int with() { return sizeof(T) + sizeof(Other); }
};

// nvcc needs no keyword before these templates' names.
template <class T> __global__ void leave_out_template() {
  int product = Sizes<T>::times<3>(1);
  int sum = Sizes<T>().with<int>();
  CHECK(product == 6 && sum == 6);
}

int main() {
  leave_out_template<short><<<1, 1>>>();
  cudaLaunchCooperativeKernel(count_together, tiles, threads, nullptr);
  copy_in_part<<<1, 1>>>();
  stream_tiles<<<2, threads>>>();
  branch<<<1, 32>>>();
  pack<<<1, 256>>>();
  return finish();
}
