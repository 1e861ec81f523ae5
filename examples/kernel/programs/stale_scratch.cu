// Bug: use-after-free. A plan keeps its pointer to scratch memory that has since been grown.
#include <cstdio>

struct Plan {
  float *scratch;
  int count;
};

__global__ void ramp(Plan plan) {
  if (threadIdx.x < plan.count)
    plan.scratch[threadIdx.x] = threadIdx.x;
}

float *scratch;

void grow_scratch(int count) {
  cudaFree(scratch);
  cudaMalloc(&scratch, count * sizeof(float));
}

int main() {
  grow_scratch(32);
  Plan plan{scratch, 32};
  grow_scratch(64);
#ifdef FIXED
  plan.scratch = scratch;
#endif
  ramp<<<1, 64>>>(plan);
  float last;
  cudaMemcpy(&last, plan.scratch + 31, sizeof last, cudaMemcpyDeviceToHost);
  cudaFree(scratch);
  return last != 31;
}
