// The one device that a program sees. Its limits are those of the program's architecture, but it
// has few multiprocessors, so that a program which fills the device has less to run.

#include "host.h"

namespace irsift {

constexpr int MULTIPROCESSORS = 2;
constexpr int RESIDENT_BLOCKS = 16; // on each; the CPU device can keep 32 waiting for one another
constexpr int REGISTERS_PER_THREAD = 32;
constexpr int CLOCK_RATE = 1000000;    // in kHz
constexpr u64 SHARED_BYTES = 48 << 10; // of a block, unless its kernel asks for more

// These two follow the table of compute capabilities in the CUDA programming guide.
static u64 most_shared_bytes(u32 capability) {
  if (capability < 70)
    return SHARED_BYTES;
  if (capability < 80)
    return (capability == 75 ? 64 : 96) << 10;
  if (capability == 80 || capability == 87)
    return 163 << 10;
  return (capability >= 90 && capability < 120 ? 227 : 99) << 10;
}

static int resident_threads(u32 capability) {
  if (capability == 75)
    return 1024;
  return (capability > 80 && capability < 90) || capability >= 110 ? 1536 : 2048;
}

static cudaDeviceProp describe_device() {
  cudaDeviceProp p{.name = "irsift CPU",
                   .maxThreadsDim = {1024, 1024, 64},
                   .maxGridSize = {INT32_MAX, 65535, 65535}};
  p.major = capability() / 10;
  p.minor = capability() % 10;
  p.multiProcessorCount = MULTIPROCESSORS;
  p.warpSize = 32;
  p.maxThreadsPerBlock = 1024;
  p.maxThreadsPerMultiProcessor = resident_threads(capability());
  p.maxBlocksPerMultiProcessor = RESIDENT_BLOCKS;
  p.regsPerBlock = 64 << 10;
  p.regsPerMultiprocessor = 64 << 10;

  p.totalGlobalMem = MEMORY_BYTES;
  p.totalConstMem = 64 << 10;
  p.sharedMemPerBlock = SHARED_BYTES;
  p.sharedMemPerBlockOptin = most_shared_bytes(capability());
  p.reservedSharedMemPerBlock = p.major >= 8 ? 1024 : 0;
  p.sharedMemPerMultiprocessor = p.sharedMemPerBlockOptin + p.reservedSharedMemPerBlock;
  p.memPitch = INT32_MAX;
  p.maxTexture1D = LONGEST_TEXTURE;
  for (int *sizes : {p.maxTexture2D, p.maxTexture2DLinear, p.maxSurface2D})
    std::fill_n(sizes, 2, LONGEST_TEXTURE / 2);
  std::fill_n(p.maxTexture3D, 3, LONGEST_TEXTURE / 8);
  p.textureAlignment = 512;
  p.texturePitchAlignment = 32;
  p.memoryBusWidth = 64;
  p.l2CacheSize = 1 << 20;
  p.persistingL2CacheMaxSize = p.major >= 8 ? p.l2CacheSize / 2 : 0;
  p.accessPolicyMaxWindowSize = p.major >= 8 ? 128 << 20 : 0;

  p.asyncEngineCount = 2;
  for (int *feature :
       {&p.canMapHostMemory, &p.concurrentKernels, &p.unifiedAddressing, &p.managedMemory,
        &p.concurrentManagedAccess, &p.canUseHostPointerForRegisteredMem, &p.hostRegisterSupported,
        &p.memoryPoolsSupported, &p.cooperativeLaunch, &p.streamPrioritiesSupported,
        &p.globalL1CacheSupported, &p.localL1CacheSupported, &p.computePreemptionSupported})
    *feature = true;
#if CUDART_VERSION < 13000
  p.clockRate = CLOCK_RATE;
  p.memoryClockRate = CLOCK_RATE;
  p.deviceOverlap = true;
#endif
  return p;
}

const cudaDeviceProp &properties() {
  static const cudaDeviceProp described = describe_device();
  return described;
}

// What is not listed is a feature that the device lacks.
static int attribute_of(cudaDeviceAttr attribute) {
  const cudaDeviceProp &p = properties();
  static const std::map<cudaDeviceAttr, i64> values = {
      {cudaDevAttrComputeCapabilityMajor, p.major},
      {cudaDevAttrComputeCapabilityMinor, p.minor},
      {cudaDevAttrMultiProcessorCount, p.multiProcessorCount},
      {cudaDevAttrWarpSize, p.warpSize},
      {cudaDevAttrMaxThreadsPerBlock, p.maxThreadsPerBlock},
      {cudaDevAttrMaxBlockDimX, p.maxThreadsDim[0]},
      {cudaDevAttrMaxBlockDimY, p.maxThreadsDim[1]},
      {cudaDevAttrMaxBlockDimZ, p.maxThreadsDim[2]},
      {cudaDevAttrMaxGridDimX, p.maxGridSize[0]},
      {cudaDevAttrMaxGridDimY, p.maxGridSize[1]},
      {cudaDevAttrMaxGridDimZ, p.maxGridSize[2]},
      {cudaDevAttrMaxThreadsPerMultiProcessor, p.maxThreadsPerMultiProcessor},
      {cudaDevAttrMaxBlocksPerMultiprocessor, p.maxBlocksPerMultiProcessor},
      {cudaDevAttrMaxRegistersPerBlock, p.regsPerBlock},
      {cudaDevAttrMaxRegistersPerMultiprocessor, p.regsPerMultiprocessor},
      {cudaDevAttrTotalConstantMemory, p.totalConstMem},
      {cudaDevAttrMaxSharedMemoryPerBlock, p.sharedMemPerBlock},
      {cudaDevAttrMaxSharedMemoryPerBlockOptin, p.sharedMemPerBlockOptin},
      {cudaDevAttrReservedSharedMemoryPerBlock, p.reservedSharedMemPerBlock},
      {cudaDevAttrMaxSharedMemoryPerMultiprocessor, p.sharedMemPerMultiprocessor},
      {cudaDevAttrMaxPitch, p.memPitch},
      {cudaDevAttrTextureAlignment, p.textureAlignment},
      {cudaDevAttrTexturePitchAlignment, p.texturePitchAlignment},
      {cudaDevAttrGlobalMemoryBusWidth, p.memoryBusWidth},
      {cudaDevAttrL2CacheSize, p.l2CacheSize},
      {cudaDevAttrMaxPersistingL2CacheSize, p.persistingL2CacheMaxSize},
      {cudaDevAttrMaxAccessPolicyWindowSize, p.accessPolicyMaxWindowSize},
      {cudaDevAttrClockRate, CLOCK_RATE},
      {cudaDevAttrMemoryClockRate, CLOCK_RATE},
      {cudaDevAttrSingleToDoublePrecisionPerfRatio, 2},
      {cudaDevAttrAsyncEngineCount, p.asyncEngineCount},
      {cudaDevAttrGpuOverlap, true},
      {cudaDevAttrCanMapHostMemory, p.canMapHostMemory},
      {cudaDevAttrConcurrentKernels, p.concurrentKernels},
      {cudaDevAttrUnifiedAddressing, p.unifiedAddressing},
      {cudaDevAttrManagedMemory, p.managedMemory},
      {cudaDevAttrConcurrentManagedAccess, p.concurrentManagedAccess},
      {cudaDevAttrCanUseHostPointerForRegisteredMem, p.canUseHostPointerForRegisteredMem},
      {cudaDevAttrHostRegisterSupported, p.hostRegisterSupported},
      {cudaDevAttrMemoryPoolsSupported, p.memoryPoolsSupported},
      {cudaDevAttrCooperativeLaunch, p.cooperativeLaunch},
      {cudaDevAttrStreamPrioritiesSupported, p.streamPrioritiesSupported},
      {cudaDevAttrGlobalL1CacheSupported, p.globalL1CacheSupported},
      {cudaDevAttrLocalL1CacheSupported, p.localL1CacheSupported},
      {cudaDevAttrComputePreemptionSupported, p.computePreemptionSupported},
  };
  auto found = values.find(attribute);
  return found == values.end() ? 0 : found->second;
}

u64 dynamic_shared_limit(const Kernel &kernel) {
  return kernel.dynamic_shared_limit.value_or(SHARED_BYTES -
                                              std::min(SHARED_BYTES, kernel.static_shared_bytes));
}

int resident_blocks(const Kernel &kernel, int threads, size_t dynamic_shared_bytes) {
  const cudaDeviceProp &p = properties();
  if (threads <= 0 || u64(threads) > kernel.most_threads ||
      dynamic_shared_bytes > dynamic_shared_limit(kernel))
    return 0;
  u64 shared = kernel.static_shared_bytes + dynamic_shared_bytes + p.reservedSharedMemPerBlock;
  u64 by_threads = p.maxThreadsPerMultiProcessor / ((threads + 31) / 32 * 32);
  return std::min(
      {u64(RESIDENT_BLOCKS), by_threads, p.sharedMemPerMultiprocessor / std::max<u64>(shared, 1)});
}

static void require_device(int device) {
  require(device == 0, "there is only device 0", cudaErrorInvalidDevice);
}

static unsigned device_flags = cudaDeviceMapHost;
static cudaFuncCache cache_preference = cudaFuncCachePreferNone;
static std::map<cudaLimit, size_t> limits = {
    {cudaLimitStackSize, 1 << 10},
    {cudaLimitPrintfFifoSize, 1 << 20},
    {cudaLimitMallocHeapSize, 8 << 20},
};

extern "C" {

cudaError_t cudaGetDeviceCount(int *result) {
  return call(__func__, [&] { give(result, 1); });
}

cudaError_t cudaDeviceGetPCIBusId(char *result, int size, int device) {
  return call(__func__, [&] {
    require_device(device);
    require(result && size > 0, "there is no room for its result");
    snprintf(result, size, "0000:00:00.0");
  });
}

cudaError_t cudaGetDevice(int *result) {
  return call(__func__, [&] { give(result, 0); });
}

cudaError_t cudaChooseDevice(int *result, const cudaDeviceProp *) {
  return call(__func__, [&] { give(result, 0); });
}

cudaError_t cudaSetDevice(int device) {
  return call(__func__, [&] { require_device(device); });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *result, int device) {
  return call(__func__, [&] {
    require_device(device);
    give(result, properties());
  });
}

cudaError_t cudaDeviceGetAttribute(int *result, cudaDeviceAttr attribute, int device) {
  return call(__func__, [&] {
    require_device(device);
    give(result, attribute_of(attribute));
  });
}

cudaError_t cudaDeviceCanAccessPeer(int *result, int device, int peer) {
  return call(__func__, [&] {
    require_device(device | peer);
    give(result, false);
  });
}

cudaError_t cudaDriverGetVersion(int *result) {
  return call(__func__, [&] { give(result, CUDART_VERSION); });
}

cudaError_t cudaRuntimeGetVersion(int *result) {
  return call(__func__, [&] { give(result, CUDART_VERSION); });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *result, const void *stub) {
  return call(__func__, [&] {
    const Kernel &kernel = kernel_of(stub);
    give(result, cudaFuncAttributes{.sharedSizeBytes = kernel.static_shared_bytes,
                                    .maxThreadsPerBlock = int(kernel.most_threads),
                                    .numRegs = REGISTERS_PER_THREAD,
                                    .ptxVersion = int(kernel.capability),
                                    .binaryVersion = int(kernel.capability),
                                    .maxDynamicSharedSizeBytes = int(dynamic_shared_limit(kernel)),
                                    .preferredShmemCarveout = cudaSharedmemCarveoutDefault});
  });
}

cudaError_t cudaFuncSetAttribute(const void *stub, cudaFuncAttribute attribute, int value) {
  return call(__func__, [&] {
    Kernel &kernel = kernel_of(stub);
    if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout ||
        attribute == cudaFuncAttributeClusterSchedulingPolicyPreference ||
        attribute == cudaFuncAttributeNonPortableClusterSizeAllowed)
      return; // a hint, or what is allowed anyway
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize)
      stop_unsupported("it sets the shape of clusters as an attribute");
    require(value >= 0 && value + kernel.static_shared_bytes <= properties().sharedMemPerBlockOptin,
            "that is more shared memory than the architecture has");
    kernel.dynamic_shared_limit = value;
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *result, const void *stub,
                                                          int threads, size_t shared_bytes) {
  return call(__func__,
              [&] { give(result, resident_blocks(kernel_of(stub), threads, shared_bytes)); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *result, const void *stub,
                                                                   int threads, size_t shared_bytes,
                                                                   unsigned) {
  return call(__func__,
              [&] { give(result, resident_blocks(kernel_of(stub), threads, shared_bytes)); });
}

// The rest only tune speed, or sizes that are not limited here. What can be read back is kept.

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return call(__func__, [&] { device_flags = flags | cudaDeviceMapHost; });
}

cudaError_t cudaGetDeviceFlags(unsigned *result) {
  return call(__func__, [&] { give(result, device_flags); });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return call(__func__, [&] { limits[limit] = value; });
}

cudaError_t cudaDeviceGetLimit(size_t *result, cudaLimit limit) {
  return call(__func__, [&] { give(result, limits[limit]); });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
  return call(__func__, [&] { cache_preference = preference; });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache *result) {
  return call(__func__, [&] { give(result, cache_preference); });
}

cudaError_t cudaFuncSetCacheConfig(const void *stub, cudaFuncCache) {
  return call(__func__, [&] { kernel_of(stub); });
}

cudaError_t cudaCtxResetPersistingL2Cache() { return cudaSuccess; }
cudaError_t cudaProfilerStart() { return cudaSuccess; }
cudaError_t cudaProfilerStop() { return cudaSuccess; }

} // extern "C"
} // namespace irsift
