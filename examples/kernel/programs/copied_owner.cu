// Bug: use-after-free. A buffer that frees its memory is passed by value, and so frees it twice.
struct DeviceBuffer {
  int *data;
  explicit DeviceBuffer(int count) { cudaMalloc(&data, count * sizeof(int)); }
  ~DeviceBuffer() { cudaFree(data); }
};

__global__ void number(int *data) { data[threadIdx.x] = threadIdx.x; }

#ifdef FIXED
void fill(const DeviceBuffer &buffer) {
#else
void fill(DeviceBuffer buffer) {
#endif
  number<<<1, 32>>>(buffer.data);
}

int main() {
  DeviceBuffer buffer(32);
  fill(buffer);
}
