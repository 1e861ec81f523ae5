// Bug: barrier-divergence. The mbarrier expects a whole tile, but the last copy is shorter.
// It needs a CUDA toolkit, and --arch sm_90.
#include <cuda/ptx>

namespace ptx = cuda::ptx;

__global__ void expected_bytes(const float4 *in, float *out, int n) {
  __shared__ float4 tile[64];
  __shared__ uint64_t barrier;
  int first = blockIdx.x * 64;
  unsigned count = min(64, n - first), bytes = count * sizeof(float4);
  if (threadIdx.x == 0) {
    ptx::mbarrier_init(&barrier, 1);
    ptx::fence_proxy_async();
#ifdef FIXED
    unsigned expected = bytes;
#else
    unsigned expected = sizeof tile;
#endif
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &barrier,
                                   expected);
    ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, tile, in + first, bytes, &barrier);
  }
  __syncthreads();
  while (!ptx::mbarrier_try_wait_parity(&barrier, 0)) { // reported here
  }
  if (threadIdx.x < count)
    out[first + threadIdx.x] = tile[threadIdx.x].w;
}
