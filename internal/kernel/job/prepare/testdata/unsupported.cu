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

__device__ unsigned forget(unsigned *line) {
  asm volatile("discard.global.L2 [%0], 128;" ::"l"(line));
  return 0;
}

__global__ void through_a_helper(unsigned *out) { out[threadIdx.x] = forget(out); }

__global__ void has_two_obstacles(unsigned *out) {
  forget((unsigned *)malloc(128));
}

__global__ void only_in_dead_code(unsigned *out) {
  const bool forgets = false;
  out[threadIdx.x] = forgets ? forget(out) : 1;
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
