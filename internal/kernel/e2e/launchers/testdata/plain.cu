// Each launcher has a bug in its host code, or one that only its manifest shows.
#ifdef FIXED
constexpr bool fixed = true;
#else
constexpr bool fixed = false;
#endif

__global__ void log_kernel(float *data) { data[threadIdx.x] = logf(data[threadIdx.x] + fixed); }

void logarithm(float *data, int n) { log_kernel<<<1, n>>>(data); }

__global__ void copy_kernel(const int *from, int *to) { to[threadIdx.x] = from[threadIdx.x]; }

void upload(const int *values, int *to, int n) {
  int *staged;
  cudaMalloc(&staged, n * sizeof(int));
  cudaMemcpy(staged, values, n * sizeof(int), cudaMemcpyHostToDevice);
  if (!fixed && n == 77)
    cudaFree(staged);
  copy_kernel<<<1, n>>>(staged, to);
  if (fixed || n % 2)
    cudaFree(staged);
}

__global__ void increment(int *data) { data[threadIdx.x]++; }

void twice(int *data, int n) {
  cudaStream_t streams[2];
  for (cudaStream_t &stream : streams)
    cudaStreamCreate(&stream);
  increment<<<1, n, 0, streams[0]>>>(data);
  increment<<<1, n, 0, streams[!fixed && n > 50]>>>(data);
  for (cudaStream_t stream : streams)
    cudaStreamDestroy(stream);
}

int first(int *data, int n) {
  increment<<<1, n>>>(data);
  return !fixed && n == 33 ? data[0] : 0;
}

template <class T> __global__ void fill_kernel(T *data) { data[threadIdx.x] = 1; }

// Nothing in the file instantiates it.
template <class T> static void fill(T *data, int n) { fill_kernel<<<1, fixed ? n : n | 1>>>(data); }
