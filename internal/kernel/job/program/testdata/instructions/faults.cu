// Each scenario misuses an instruction of Hopper's, unless a second argument asks for its fix.
#include <cstring>
#include <cuda/ptx>
#include <mma.h>

#include "check.cuh"

namespace ptx = cuda::ptx;

__device__ alignas(32) half global[512];

__device__ void multiply(const void *tile, float (&d)[4]) {
  uint64_t descriptor = shared_address(tile) >> 4 | 8 << 16 | 16ull << 32;
  asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0,%1,%2,%3}, %4, %4, 1, 1, 1, 0, 0;"
               "wgmma.commit_group.sync.aligned;"
               : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "l"(descriptor) : "memory");
}

__device__ void await_products() { asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory"); }

enum Mistake { NONE, NO_PROXY_FENCE, EARLY_REFILL, THREE_WARPS };

__global__ void warpgroup(Mistake mistake) {
  __shared__ int4 tile[128];
  float d[4] = {};
  tile[threadIdx.x] = {};
  if (mistake != NO_PROXY_FENCE)
    ptx::fence_proxy_async();
  __syncthreads();
  if (mistake == THREE_WARPS && threadIdx.x >= 96)
    return;
  multiply(tile, d);
  if (mistake != EARLY_REFILL)
    await_products();
  __syncthreads();
  tile[threadIdx.x].x = 1;
}

__global__ void early_reuse(bool fixed) {
  __shared__ int4 tile;
  tile = {};
  ptx::fence_proxy_async();
  ptx::cp_async_bulk(ptx::space_global, ptx::space_shared, global, &tile, sizeof tile);
  ptx::cp_async_bulk_commit_group();
  if (fixed)
    ptx::cp_async_bulk_wait_group_read(ptx::n32_t<0>());
  tile.x = 1;
}

// A correct call has 16 bytes, one arrival and a wait.
__global__ void load(bool initialises, unsigned count, unsigned bytes, unsigned arrivals, bool waits) {
  __shared__ int4 tile[2];
  __shared__ uint64_t barrier;
  if (initialises)
    ptx::mbarrier_init(&barrier, count);
  asm volatile("mbarrier.expect_tx.shared.b64 [%0], 16;" ::"r"(shared_address(&barrier)) : "memory");
  ptx::mbarrier_arrive(&barrier, arrivals);
  ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, tile, global, bytes, &barrier);
  while (waits && !ptx::mbarrier_try_wait_parity(&barrier, 0)) {
  }
  __syncthreads();
  failures = tile[0].x;
}

__global__ void load_fragment(int lanes_apart, bool diverges) {
  using namespace nvcuda::wmma;
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  if (diverges && threadIdx.x < 16)
    load_matrix_sync(a, global, 32);
  else
    load_matrix_sync(a, global + threadIdx.x / 16 * lanes_apart, 16);
}

int main(int count, char **arguments) {
  bool fixed = count > 2;
  auto is = [&](const char *name) { return !strcmp(arguments[1], name); };
  auto has = [&](const char *name) { return is(name) && !fixed; };
  if (is("no_proxy_fence") || is("early_refill") || is("three_warps"))
    warpgroup<<<1, 128>>>(fixed ? NONE : is("early_refill") ? EARLY_REFILL : is("three_warps") ? THREE_WARPS : NO_PROXY_FENCE);
  else if (is("early_reuse"))
    early_reuse<<<1, 1>>>(fixed);
  else if (is("own_address") || is("divergent_load"))
    load_fragment<<<1, 32>>>(has("own_address") ? 16 : 0, has("divergent_load"));
  else
    load<<<1, 1>>>(!has("uninitialised"), !has("no_count"), has("odd_size") ? 24 : has("extra_bytes") ? 32 : 16,
                   1 + has("extra_arrival"), !has("no_wait"));
  cudaDeviceSynchronize();
}
