// wgmma on tiles that tensor copies have brought, in each swizzle, and clusters.
#include <cooperative_groups.h>
#include <cuda.h>

#include "check.cuh"

namespace cg = cooperative_groups;

__device__ void initialise(uint64_t *barrier, int count) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(shared_address(barrier)), "r"(count) : "memory");
  asm volatile("fence.proxy.async;" ::: "memory");
}

__device__ void expect(uint64_t *barrier, int bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(shared_address(barrier)), "r"(bytes) : "memory");
}

__device__ void wait(uint64_t *barrier) {
  asm volatile("{ .reg .pred done; again: mbarrier.try_wait.parity.shared.b64 done, [%0], 0; @!done bra again; }"
               ::"r"(shared_address(barrier)) : "memory");
}

__device__ void load_box(void *to, const CUtensorMap &map, int x, int y, uint64_t *barrier) {
  asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];"
               ::"r"(shared_address(to)), "l"(&map), "r"(x), "r"(y), "r"(shared_address(barrier)) : "memory");
}

__device__ uint64_t describe(const void *start, int leading_stride, int stride, int span) {
  uint64_t mode = span == 128 ? 1 : span == 64 ? 2 : span == 32 ? 3 : 0;
  return (shared_address(start) & 0x3ffff) >> 4 | leading_stride >> 4 << 16 | uint64_t(stride) >> 4 << 32 | mode << 62;
}

constexpr int side = 64;
__device__ alignas(16) uint16_t matrices[2][side][side];

__global__ void fill() {
  matrices[blockIdx.y][blockIdx.x][threadIdx.x] = encode(F16, element(F16, blockIdx.y, blockIdx.x, threadIdx.x));
}

// The matrices come in strips as wide as the swizzle. The first runs along k, and the second along n.
__global__ void multiply(const __grid_constant__ CUtensorMap map, int span) {
  __shared__ alignas(1024) uint8_t tiles[2][side * side * 2];
  __shared__ uint64_t barrier;
  const int width = span / 2, strip = side * span;
  if (threadIdx.x == 0) {
    initialise(&barrier, 1);
    expect(&barrier, sizeof tiles);
    for (int i = 0; i < 2 * side / width; i++)
      load_box(tiles[0] + i * strip, map, i * width % side, i * width / side * side, &barrier);
  }
  __syncthreads();
  wait(&barrier);
  float d[8];
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
  for (int k = 0; k < side; k += 16) {
    uint64_t a = describe(tiles[0] + k / width * strip + k % width * 2, strip, 8 * span, span);
    uint64_t b = span == 16 ? describe(tiles[1] + k * span, 8 * span, strip, span)
                            : describe(tiles[1] + k * span, strip, 8 * span, span);
    asm volatile("{ .reg .pred adds; setp.ne.s32 adds, %10, 0;"
                 "wgmma.mma_async.sync.aligned.m64n16k16.f32.f16.f16 {%0,%1,%2,%3,%4,%5,%6,%7}, %8, %9, adds, 1, -1, 0, 1; }"
                 : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]), "+f"(d[4]), "+f"(d[5]), "+f"(d[6]), "+f"(d[7])
                 : "l"(a), "l"(b), "r"(k));
  }
  asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::: "memory");
  for (int i = 0; i < 8; i++) {
    asm volatile("" : "+f"(d[i])::"memory");
    int row = threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4 + i / 2 % 2 * 8;
    int column = i / 4 * 8 + threadIdx.x % 4 * 2 + i % 2, sum = 0;
    for (int k = 0; k < side; k++)
      sum -= element(F16, 0, row, k) * element(F16, 1, k, column);
    check(d[i] == sum, "the product with the swizzle of that span", span);
  }
}

// A box that hangs over a corner is filled with zeros, and then stored over the opposite corner.
__global__ void copy_corner(const __grid_constant__ CUtensorMap map) {
  __shared__ alignas(128) uint16_t box[side][8];
  __shared__ uint64_t barrier;
  initialise(&barrier, 1);
  expect(&barrier, sizeof box);
  load_box(box, map, 0, -2, &barrier);
  wait(&barrier);
  CHECK(box[1][7] == 0 && box[2][0] == matrices[0][0][0] && box[63][7] == matrices[0][61][7]);
  asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {56, 124}], [%1];"
               "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;"
               ::"l"(&map), "r"(shared_address(box)) : "memory");
}

__global__ void check_corner() { CHECK(matrices[1][61][56] == 0 && matrices[1][63][63] == matrices[0][1][7]); }

__global__ void exchange() {
  __shared__ int own[32];
  __shared__ alignas(16) uint16_t row[side];
  __shared__ uint64_t barrier;
  cg::cluster_group cluster = cg::this_cluster();
  int rank = cluster.block_rank();
  CHECK(cluster.num_blocks() == 2 && rank == blockIdx.y % 2);
  own[threadIdx.x] = 100 * blockIdx.y + threadIdx.x;
  if (threadIdx.x == 0) {
    initialise(&barrier, 1);
    expect(&barrier, sizeof row);
  }
  cluster.sync();
  CHECK(cluster.map_shared_rank(own, rank ^ 1)[threadIdx.x] == 100 * (blockIdx.y ^ 1) + threadIdx.x);
  if (rank == 1 && threadIdx.x == 0)
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1], 128, [%2], 3;"
                 ::"r"(shared_address(row)), "l"(__cvta_generic_to_global(matrices[0][5])), "r"(shared_address(&barrier)) : "memory");
  wait(&barrier);
  CHECK(row[threadIdx.x] == matrices[0][5][threadIdx.x]);
  cluster.sync();
}

__global__ void __cluster_dims__(1, 1, 3) rank_in_fixed_cluster() { CHECK(cg::this_cluster().block_rank() == blockIdx.z % 3); }

static CUtensorMap map_of(int span) {
  void *address, *encode;
  cudaGetSymbolAddress(&address, matrices);
  cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &encode, 12000, cudaEnableDefault);
  CUtensorMap map{};
  const cuuint64_t sizes[] = {side, 2 * side}, strides[] = {2 * side};
  const cuuint32_t box[] = {cuuint32_t(span / 2), side}, steps[] = {1, 1};
  reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(encode)(
      &map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, address, sizes, strides, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
      CUtensorMapSwizzle(__builtin_ctz(span / 16)), CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return map;
}

int main() {
  fill<<<dim3(side, 2), side>>>();
  for (int span = 16; span <= 128; span *= 2)
    multiply<<<1, 128>>>(map_of(span), span);
  copy_corner<<<1, 1>>>(map_of(16));
  check_corner<<<1, 1>>>();
  cudaLaunchAttribute shape{cudaLaunchAttributeClusterDimension};
  shape.val.clusterDim = {1, 2, 1};
  cudaLaunchConfig_t config{dim3(3, 4), dim3(32), 0, nullptr, &shape, 1};
  cudaLaunchKernelEx(&config, exchange);
  rank_in_fixed_cluster<<<dim3(2, 1, 6), 1>>>();
  return finish();
}
