// One kernel with a launcher that rounds its grid down, and two with none.
__global__ void scale(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    x[i] *= 2;
}

void launch_scale(float *x, int n) { scale<<<n / 64, 64>>>(x, n); }

__global__ void clear(int *x) { x[threadIdx.x] = 0; }

__global__ void count(int *total) { *total += 1; }
