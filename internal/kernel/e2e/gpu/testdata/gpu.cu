// Kernels that put the GPU's harness and its host to the test.

// Each block needs the next one's value, which one physical block would only get to later.
__global__ void pass_back(int *ready, int *out) {
  volatile int *flags = ready;
  if (blockIdx.x + 1 < gridDim.x)
    while (flags[blockIdx.x + 1] == 0) {
    }
  flags[blockIdx.x] = 1;
  out[blockIdx.x] = blockIdx.x;
}

// Lane 0 spins until the lanes that it is not with have shuffled among themselves.
__global__ void spin_beside_shuffle(int *flag, int *out) {
  int value = threadIdx.x;
  if (threadIdx.x == 0) {
    while (atomicAdd(flag, 0) == 0) {
    }
  } else {
    value = __shfl_sync(~1u, value, 31);
    atomicExch(flag, 1);
  }
  out[threadIdx.x] = value;
}

__global__ void last_element(const char *in, char *out, int n) { *out = in[n - 1]; }

__device__ int walk(const int *in, int at) { return at == 0 ? 0 : in[at] ^ 3 * walk(in, at - 1); }
__global__ void recurse(const int *in, int *out, int depth) { *out = walk(in, depth); }

#define APPROXIMATE(name, x)                                                                       \
  ({                                                                                               \
    float y;                                                                                       \
    asm(name ".approx.f32 %0, %1;" : "=f"(y) : "f"((float)(x)));                                   \
    y;                                                                                             \
  })

// These use the instructions that a defective emulation faults on, stalls on, and gets wrong.
__global__ void faults_at_seven(float *out, int n) { *out = n == 7 ? APPROXIMATE("sin", n) : n; }
__global__ void stalls_at_seven(float *out, int n) { *out = n == 7 ? APPROXIMATE("cos", n) : n; }
__global__ void logarithm(int *out, int n) { *out = APPROXIMATE("lg2", 1 << n); }
__global__ void by_logarithm(int *out, int n) { out[(int)APPROXIMATE("lg2", 1 << n)] = n; }

__global__ void waits_for_ever(const volatile int *flag) {
  while (!*flag) {
  }
}
