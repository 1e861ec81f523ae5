// The calls that allocate, free and describe memory.

#include "host.h"

namespace irsift {

constexpr u64 PITCH_ALIGNMENT = 512;

static Allocation *allocate_for(void **result, MemoryKind kind, u64 size, unsigned flags = 0) {
  give(result, nullptr);
  if (size == 0)
    return nullptr;
  Allocation &allocation = allocate(kind, size);
  allocation.flags = flags;
  *result = reinterpret_cast<void *>(allocation.address);
  return &allocation;
}

size_t allocate_rows(void **result, u64 width, u64 rows) {
  require(width <= MEMORY_BYTES && rows <= MEMORY_BYTES / std::max<u64>(width, 1),
          "the device has 16 GiB of memory", cudaErrorMemoryAllocation);
  u64 pitch = (width + PITCH_ALIGNMENT - 1) / PITCH_ALIGNMENT * PITCH_ALIGNMENT;
  Allocation *allocation = allocate_for(result, DEVICE_MEMORY, pitch * rows);
  // Nothing is meant to write the padding, and memory that is wholly written is faster to check.
  for (u64 row = 0; allocation && width < pitch && row < rows; row++)
    allocation->initialised.set(row * pitch + width, (row + 1) * pitch);
  return pitch;
}

// The stream's order must put the making and the freeing of an allocation around all its uses.
static void use_whole(Allocation &allocation, OperationPtr operation) {
  record_use(allocation, {operation, {{.end = allocation.size, .writes = true}}});
}

static void allocate_in_stream(void **result, u64 size, cudaStream_t handle) {
  Stream &stream = stream_of(handle);
  if (Allocation *allocation = allocate_for(result, DEVICE_MEMORY, size))
    use_whole(*allocation, enqueue(stream));
}

// Returns the allocation that a pointer is the start of, if it is of one of two kinds.
static Allocation &allocation_to_free(void *pointer, MemoryKind kind, MemoryKind other_kind) {
  Allocation *allocation = allocation_at(reinterpret_cast<u64>(pointer));
  require(allocation && allocation->address == reinterpret_cast<u64>(pointer),
          "the pointer is not the start of an allocation");
  if (allocation->freed) {
    report({.kind = DOUBLE_FREE, .accessor = {new_operation()}, .allocation = allocation});
    throw Error{cudaErrorInvalidValue};
  }
  require(allocation->kind == kind || allocation->kind == other_kind,
          "another call frees that kind of memory");
  return *allocation;
}

static void free_after_waiting(void *pointer, MemoryKind kind, MemoryKind other_kind) {
  if (!pointer)
    return;
  Allocation &allocation = allocation_to_free(pointer, kind, other_kind);
  wait_for_device();
  release(allocation, new_operation());
}

void free_device_memory(void *pointer) {
  free_after_waiting(pointer, DEVICE_MEMORY, MANAGED_MEMORY);
}

static Allocation &live_allocation_at(const void *pointer, u64 size = 1) {
  u64 address = reinterpret_cast<u64>(pointer);
  Allocation *allocation = allocation_at(address);
  require(allocation && !allocation->freed && address - allocation->address < allocation->size &&
              size <= allocation->size - (address - allocation->address),
          "that range is not within an allocation");
  return *allocation;
}

static void require_managed(const void *pointer, u64 size) {
  require(live_allocation_at(pointer, size).kind == MANAGED_MEMORY, "the memory is not managed");
}

// All pools take from the device's one memory, and keep none of it.
struct Pool {
  std::map<cudaMemPoolAttr, u64> attributes;
};
static Pool default_pool;
static Pool *current_pool = &default_pool;

static Pool &pool_of(cudaMemPool_t handle) {
  require(handle, "the pool is null");
  return *reinterpret_cast<Pool *>(handle);
}

static size_t size_of(cudaMemPoolAttr attribute) {
  if (attribute > cudaMemPoolAttrReleaseThreshold)
    stop_unsupported("pools keep no count of their memory");
  return attribute == cudaMemPoolAttrReleaseThreshold ? sizeof(u64) : sizeof(int);
}

extern "C" {

cudaError_t cudaMalloc(void **result, size_t size) {
  return call(__func__, [&] { allocate_for(result, DEVICE_MEMORY, size); });
}

cudaError_t cudaMallocManaged(void **result, size_t size, unsigned flags) {
  return call(__func__, [&] { allocate_for(result, MANAGED_MEMORY, size, flags); });
}

cudaError_t cudaMallocHost(void **result, size_t size) {
  return call(__func__, [&] { allocate_for(result, PINNED_MEMORY, size); });
}

cudaError_t cudaHostAlloc(void **result, size_t size, unsigned flags) {
  return call(__func__, [&] { allocate_for(result, PINNED_MEMORY, size, flags); });
}

cudaError_t cudaMallocPitch(void **result, size_t *pitch, size_t width, size_t height) {
  return call(__func__, [&] { give(pitch, allocate_rows(result, width, height)); });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr *result, cudaExtent extent) {
  return call(__func__, [&] {
    give(result, cudaPitchedPtr{.xsize = extent.width, .ysize = extent.height});
    result->pitch = allocate_rows(&result->ptr, extent.width, extent.height * extent.depth);
  });
}

cudaError_t cudaMallocAsync(void **result, size_t size, cudaStream_t stream) {
  return call(__func__, [&] { allocate_in_stream(result, size, stream); });
}

cudaError_t cudaMallocFromPoolAsync(void **result, size_t size, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  return call(__func__, [&] {
    pool_of(pool);
    allocate_in_stream(result, size, stream);
  });
}

cudaError_t cudaFree(void *pointer) {
  return call(__func__, [&] { free_device_memory(pointer); });
}

cudaError_t cudaFreeHost(void *pointer) {
  return call(__func__, [&] { free_after_waiting(pointer, PINNED_MEMORY, PINNED_MEMORY); });
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t handle) {
  return call(__func__, [&] {
    Stream &stream = stream_of(handle);
    if (!pointer)
      return;
    Allocation &allocation = allocation_to_free(pointer, DEVICE_MEMORY, DEVICE_MEMORY);
    OperationPtr operation = enqueue(stream);
    use_whole(allocation, operation);
    release(allocation, operation);
  });
}

cudaError_t cudaHostRegister(void *pointer, size_t size, unsigned flags) {
  return call(__func__, [&] {
    u64 address = reinterpret_cast<u64>(pointer);
    require(pointer && size > 0, "the range is empty");
    require(!allocation_at(address) && !allocation_at(address + size - 1),
            "CUDA already knows that memory", cudaErrorHostMemoryAlreadyRegistered);
    allocate(REGISTERED_MEMORY, size, pointer).flags = flags;
  });
}

cudaError_t cudaHostUnregister(void *pointer) {
  return call(__func__, [&] {
    require(allocation_at(reinterpret_cast<u64>(pointer)), "that memory is not registered",
            cudaErrorHostMemoryNotRegistered);
    free_after_waiting(pointer, REGISTERED_MEMORY, REGISTERED_MEMORY);
  });
}

cudaError_t cudaHostGetDevicePointer(void **result, void *pointer, unsigned) {
  return call(__func__, [&] {
    require(live_allocation_at(pointer).is_host_memory(), "that is device memory");
    give(result, pointer);
  });
}

cudaError_t cudaHostGetFlags(unsigned *result, void *pointer) {
  return call(__func__, [&] { give(result, live_allocation_at(pointer).flags); });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *result, const void *pointer) {
  return call(__func__, [&] {
    void *address = const_cast<void *>(pointer);
    give(result,
         cudaPointerAttributes{cudaMemoryTypeUnregistered, cudaInvalidDeviceId, nullptr, address});
    const Allocation *allocation = allocation_at(reinterpret_cast<u64>(pointer));
    if (!allocation || allocation->freed)
      return;
    if (!allocation->is_host_memory())
      *result = {cudaMemoryTypeDevice, 0, address, nullptr};
    else if (allocation->kind == MANAGED_MEMORY)
      *result = {cudaMemoryTypeManaged, 0, address, address};
    else
      *result = {cudaMemoryTypeHost, 0, address, address};
  });
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total) {
  return call(__func__, [&] {
    if (free)
      *free = MEMORY_BYTES - allocated_bytes;
    if (total)
      *total = MEMORY_BYTES;
  });
}

cudaError_t cudaGetSymbolAddress(void **result, const void *symbol) {
  return call(__func__,
              [&] { give(result, reinterpret_cast<void *>(variable_of(symbol).address)); });
}

cudaError_t cudaGetSymbolSize(size_t *result, const void *symbol) {
  return call(__func__, [&] { give(result, variable_of(symbol).size); });
}

// The next three only say where managed memory is best kept, which changes no result.

#if CUDART_VERSION >= 13000
using Location = cudaMemLocation;
cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t size, Location, unsigned,
                                 cudaStream_t stream) {
#else
using Location = int;
cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t size, Location, cudaStream_t stream) {
#endif
  return call(__func__, [&] {
    stream_of(stream);
    require_managed(pointer, size);
  });
}

cudaError_t cudaMemAdvise(const void *pointer, size_t size, cudaMemoryAdvise, Location) {
  return call(__func__, [&] { require_managed(pointer, size); });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *pointer, size_t size, unsigned) {
  return call(__func__, [&] {
    stream_of(stream);
    require_managed(pointer, size);
  });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *result, int) {
  return call(__func__, [&] { give(result, reinterpret_cast<cudaMemPool_t>(&default_pool)); });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *result, int) {
  return call(__func__, [&] { give(result, reinterpret_cast<cudaMemPool_t>(current_pool)); });
}

cudaError_t cudaDeviceSetMemPool(int, cudaMemPool_t pool) {
  return call(__func__, [&] { current_pool = &pool_of(pool); });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *result, const cudaMemPoolProps *wanted) {
  return call(__func__, [&] {
    require(wanted, "the properties are null");
    if (wanted->location.type != cudaMemLocationTypeDevice)
      stop_unsupported("pools hold only device memory");
    give(result, reinterpret_cast<cudaMemPool_t>(new Pool));
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t handle) {
  return call(__func__, [&] {
    Pool *pool = &pool_of(handle);
    require(pool != &default_pool, "that is the default pool");
    if (pool == current_pool)
      current_pool = &default_pool;
    delete pool;
  });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void *value) {
  return call(__func__,
              [&] { memcpy(&pool_of(pool).attributes[attribute], value, size_of(attribute)); });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void *value) {
  return call(__func__, [&] {
    u64 by_default = attribute != cudaMemPoolAttrReleaseThreshold;
    memcpy(value, &pool_of(pool).attributes.emplace(attribute, by_default).first->second,
           size_of(attribute));
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t) {
  return call(__func__, [&] { pool_of(pool); });
}

} // extern "C"
} // namespace irsift
