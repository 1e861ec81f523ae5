// Kernels that cannot run on the CPU, beside some that can.

__global__ void allocates(int *out) {
  int *scratch = (int *)malloc(sizeof(int));
  *scratch = threadIdx.x;
  out[threadIdx.x] = *scratch;
}

__global__ void unknown_ptx(int *out) {
  asm volatile("pmevent 1;");
  out[threadIdx.x] = 0;
}

__device__ unsigned load_fragment(unsigned address) {
  unsigned fragment;
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];"
               : "=r"(fragment)
               : "r"(address));
  return fragment;
}

__global__ void through_a_helper(unsigned *out) { out[threadIdx.x] = load_fragment(0); }

__global__ void only_in_dead_code(unsigned *out) {
  const bool use_fragments = false;
  out[threadIdx.x] = use_fragments ? load_fragment(0) : 1;
}

__global__ void plain(int *out) { out[threadIdx.x] = 1; }

#if __has_include(<cooperative_groups.h>)
#include <cooperative_groups.h>

__global__ void samples_a_texture(cudaTextureObject_t image, float *out) {
  out[threadIdx.x] = tex2D<float>(image, threadIdx.x, 0);
}

__global__ void ranks_in_the_grid(int *out) {
  auto grid = cooperative_groups::this_grid();
  out[grid.thread_rank()] = grid.size();
}

__global__ void syncs_the_grid(int *out) {
  out[blockIdx.x] = 1;
  cooperative_groups::this_grid().sync();
}
#endif
