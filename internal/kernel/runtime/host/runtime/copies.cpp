// Copies and memsets. Each is of a box of bytes, of which a plain range is the simplest.

#include "host.h"

namespace irsift {

Region region_at(const void *pointer, u64 pitch) {
  return {.address = reinterpret_cast<u64>(pointer), .pitch = pitch};
}

Region region_in(const cudaPitchedPtr &whole, cudaPos at) {
  Region region{reinterpret_cast<u64>(whole.ptr), whole.pitch, whole.pitch * whole.ysize};
  region.address += region.row_at(at.y, at.z) + at.x;
  return region;
}

static Region region_in(const void *symbol, u64 offset) {
  return {.address = variable_of(symbol).address + offset};
}

template <class Visit> static void for_each_row(cudaExtent extent, Visit visit) {
  for (u64 z = 0; z < extent.depth; z++)
    for (u64 y = 0; y < extent.height; y++)
      visit(y, z);
}

// Finds the allocation of a region, and checks that the box is within it.
static void locate(Region &region, cudaExtent extent, bool writes) {
  require(extent.height <= 1 || extent.width <= region.pitch, "the width is more than the pitch",
          cudaErrorInvalidPitchValue);
  region.allocation = allocation_at(region.address);
  require(region.allocation || (region.address && region.address >> POINTER_SHIFT == 0),
          "a pointer is null, or was never valid");
  if (!region.allocation)
    return;
  const Allocation &allocation = *region.allocation;
  u64 size = region.row_at(extent.height - 1, extent.depth - 1) + extent.width;
  if (settings().is_test_case && size > LARGEST_COPY)
    abandon_as_too_large();
  bool fits = region.offset() < allocation.size && size <= allocation.size - region.offset();
  if (!fits && allocation.kind == REGISTERED_MEMORY) { // the rest may well be the program's
    region.allocation = nullptr;
  } else if (!fits || allocation.freed) {
    report({.kind = allocation.freed ? USE_OF_FREED : COPY_OVERRUN,
            .accessor = {new_operation(), 0, writes},
            .allocation = &allocation,
            .offset = i64(region.offset()),
            .size = size});
    throw Error{cudaErrorInvalidValue};
  } else {
    unguard(*region.allocation);
  }
}

static void note_use(const Region &region, cudaExtent extent, OperationPtr operation, bool writes) {
  if (!region.allocation)
    return;
  Footprint footprint;
  for_each_row(extent, [&](u64 y, u64 z) {
    u64 start = region.offset() + region.row_at(y, z);
    add_range(footprint, {.start = start, .end = start + extent.width, .writes = writes});
  });
  record_use(*region.allocation, {operation, footprint});
  guard(*region.allocation);
}

// Unwritten bytes stay so in device memory. Elsewhere they cannot be followed.
static void copy_row(const Region &to, u64 to_row, const Region &from, u64 from_row, u64 size,
                     const OperationPtr &operation) {
  memmove(to.memory() + to_row, from.memory() + from_row, size);
  if (from.allocation) {
    u64 start = from.offset() + from_row;
    const Initialised &source = from.allocation->initialised;
    u64 first = source.first_missing(start, start + size);
    if (first < start + size && !to.is_device_memory())
      report({.kind = UNWRITTEN_COPY,
              .accessor = {operation},
              .allocation = from.allocation,
              .offset = i64(first)});
    if (first < start + size && to.is_device_memory()) {
      to.allocation->initialised.copy(to.offset() + to_row, source, start, size);
      return;
    }
  }
  if (to.allocation)
    to.allocation->initialised.set(to.offset() + to_row, to.offset() + to_row + size);
}

static bool is_empty(cudaExtent extent) { return !extent.width || !extent.height || !extent.depth; }

void copy_region(Region to, Region from, cudaExtent extent, cudaMemcpyKind kind, Queue queue) {
  Stream &stream = stream_of(queue.value_or(nullptr));
  require(kind <= cudaMemcpyDefault, "there is no such direction", cudaErrorInvalidMemcpyDirection);
  if (is_empty(extent))
    return;
  locate(from, extent, false);
  locate(to, extent, true);
  bool to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
  bool from_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
  require(to.allocation || !to_device, "the destination is not device memory");
  require(from.allocation || !from_device, "the source is not device memory");

  OperationPtr operation = enqueue(stream);
  for_each_row(extent, [&](u64 y, u64 z) {
    copy_row(to, to.row_at(y, z), from, from.row_at(y, z), extent.width, operation);
  });
  note_use(from, extent, operation, false);
  note_use(to, extent, operation, true);
  // A copy into pageable memory waits too, as does one that the device has no part in.
  bool is_on_device = to.is_device_memory() && from.is_device_memory();
  bool is_on_host = !to.is_device_memory() && !from.is_device_memory();
  if ((!queue && !is_on_device) || !to.allocation || (is_on_host && !from.allocation))
    wait_for(stream.clock);
}

static void fill(Region to, int value, cudaExtent extent, Queue queue) {
  Stream &stream = stream_of(queue.value_or(nullptr));
  if (is_empty(extent))
    return;
  locate(to, extent, true);
  require(to.allocation, "the destination is not device memory");
  for_each_row(extent, [&](u64 y, u64 z) {
    u64 start = to.offset() + to.row_at(y, z);
    memset(to.allocation->base + start, value, extent.width);
    to.allocation->initialised.set(start, start + extent.width);
  });
  note_use(to, extent, enqueue(stream), true);
  if (!queue && !to.is_device_memory())
    wait_for(stream.clock);
}

extern "C" {

cudaError_t cudaMemcpy(void *to, const void *from, size_t size, cudaMemcpyKind kind) {
  return call(__func__,
              [&] { copy_region(region_at(to), region_at(from), {size, 1, 1}, kind, {}); });
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return call(__func__,
              [&] { copy_region(region_at(to), region_at(from), {size, 1, 1}, kind, stream); });
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                         size_t width, size_t height, cudaMemcpyKind kind) {
  return call(__func__, [&] {
    copy_region(region_at(to, to_pitch), region_at(from, from_pitch), {width, height, 1}, kind, {});
  });
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  return call(__func__, [&] {
    copy_region(region_at(to, to_pitch), region_at(from, from_pitch), {width, height, 1}, kind,
                stream);
  });
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t size, size_t offset,
                               cudaMemcpyKind kind) {
  return call(__func__, [&] {
    copy_region(region_in(symbol, offset), region_at(from), {size, 1, 1}, kind, {});
  });
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return call(__func__, [&] {
    copy_region(region_in(symbol, offset), region_at(from), {size, 1, 1}, kind, stream);
  });
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset,
                                 cudaMemcpyKind kind) {
  return call(__func__, [&] {
    copy_region(region_at(to), region_in(symbol, offset), {size, 1, 1}, kind, {});
  });
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return call(__func__, [&] {
    copy_region(region_at(to), region_in(symbol, offset), {size, 1, 1}, kind, stream);
  });
}

cudaError_t cudaMemset(void *to, int value, size_t size) {
  return call(__func__, [&] { fill(region_at(to), value, {size, 1, 1}, {}); });
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t size, cudaStream_t stream) {
  return call(__func__, [&] { fill(region_at(to), value, {size, 1, 1}, stream); });
}

cudaError_t cudaMemset2D(void *to, size_t pitch, int value, size_t width, size_t height) {
  return call(__func__, [&] { fill(region_at(to, pitch), value, {width, height, 1}, {}); });
}

cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
  return call(__func__, [&] { fill(region_at(to, pitch), value, {width, height, 1}, stream); });
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
  return call(__func__, [&] { fill(region_in(to, {}), value, extent, {}); });
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent,
                              cudaStream_t stream) {
  return call(__func__, [&] { fill(region_in(to, {}), value, extent, stream); });
}

} // extern "C"
} // namespace irsift
