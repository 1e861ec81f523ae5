// What extensions call of libtorch_cuda and libc10_cuda. Any other function stops the case, by
// name.

namespace at {

struct HooksOfCPU final : CUDAHooksInterface {
  explicit HooksOfCPU(CUDAHooksArgs) {}
  void init() const override {}
  bool hasCUDA() const override { return true; }
  bool isBuilt() const { return true; }
  bool hasPrimaryContext(DeviceIndex) const override { return true; }
  DeviceIndex current_device() const override { return 0; }
  DeviceIndex deviceCount() const { return 1; }
  Device getDeviceFromPtr(void *) const override { return irsift::DEVICE; }
  Allocator *getCUDADeviceAllocator() const override { return &irsift::allocator; }
  Allocator *getPinnedMemoryAllocator() const override { return c10::GetAllocator(kCPU); }
};

C10_REGISTER_CLASS(CUDAHooksRegistry, CUDAHooks, HooksOfCPU);

namespace cuda {

cudaDeviceProp *getCurrentDeviceProperties() {
  return const_cast<cudaDeviceProp *>(&irsift::properties());
}
cudaDeviceProp *getDeviceProperties(c10::DeviceIndex) { return getCurrentDeviceProperties(); }
int warp_size() { return irsift::properties().warpSize; }
c10::Allocator *getCUDADeviceAllocator() { return &irsift::allocator; }

} // namespace cuda
} // namespace at

namespace c10::cuda {

DeviceIndex device_count() noexcept { return 1; }
DeviceIndex current_device() { return 0; }
DeviceIndex ExchangeDevice(DeviceIndex) { return 0; }
DeviceIndex MaybeExchangeDevice(DeviceIndex) { return 0; }
cudaError_t MaybeSetDevice(DeviceIndex) { return cudaSuccess; }
void device_synchronize() { cudaDeviceSynchronize(); }

cudaError_t GetDevice(DeviceIndex *device) {
  *device = 0;
  return cudaSuccess;
}

#if TORCH_VERSION_MAJOR == 2 && TORCH_VERSION_MINOR < 8
cudaError_t SetDevice(DeviceIndex) { return cudaSuccess; }
void set_device(DeviceIndex) {}
#else
cudaError_t SetDevice(DeviceIndex, bool) { return cudaSuccess; }
void set_device(DeviceIndex, bool) {}
#endif

CUDAStream getDefaultCUDAStream(DeviceIndex) {
  return CUDAStream(CUDAStream::UNCHECKED, Stream(Stream::DEFAULT, irsift::DEVICE));
}
CUDAStream getCurrentCUDAStream(DeviceIndex device) { return getDefaultCUDAStream(device); }
void setCurrentCUDAStream(CUDAStream) {}
cudaStream_t CUDAStream::stream() const { return nullptr; }

static void check(int error) {
  if (error == cudaSuccess)
    return;
  cudaGetLastError();
  TORCH_CHECK(false, "CUDA error: ", cudaGetErrorString(cudaError_t(error)));
}

// The type of the line's number differs between versions.
void c10_cuda_check_implementation(int32_t error, const char *, const char *, uint32_t, bool) {
  check(error);
}
void c10_cuda_check_implementation(int32_t error, const char *, const char *, int32_t, bool) {
  check(error);
}

} // namespace c10::cuda

// The stable ABI's functions return zero for success.
extern "C" {

int32_t aoti_torch_get_current_cuda_stream(int32_t, void **stream) {
  *stream = nullptr;
  return 0;
}

int32_t aoti_torch_create_cuda_guard(int32_t, void **guard) {
  *guard = nullptr;
  return 0;
}

int32_t aoti_torch_delete_cuda_guard(void *) { return 0; }
int32_t aoti_torch_cuda_guard_set_index(void *, int32_t) { return 0; }

int32_t torch_cuda_stream_synchronize(void *stream, int32_t) {
  return cudaStreamSynchronize(static_cast<cudaStream_t>(stream));
}

int32_t torch_c10_cuda_check_msg(int32_t error, const char *, const char *, uint32_t, bool,
                                 char **message) {
  *message = nullptr;
  if (error != cudaSuccess) {
    cudaGetLastError();
    *message = strdup(cudaGetErrorString(cudaError_t(error)));
  }
  return 0;
}

void torch_c10_cuda_free_error_msg(char *message) { free(message); }

} // extern "C"
