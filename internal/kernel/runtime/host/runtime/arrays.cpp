// CUDA arrays. Each is an ordinary pitched allocation, whose address is its handle.

#include "host.h"
#include "texture_object.h"

namespace irsift {

static std::map<u64, Array> arrays;

const Array &array_of(const void *handle) {
  auto found = arrays.find(u64(handle));
  require(found != arrays.end(), "that is no array, or it is freed",
          cudaErrorInvalidResourceHandle);
  return found->second;
}

u64 texel_bytes(const cudaChannelFormatDesc &format) {
  if (format.f > cudaChannelFormatKindNone)
    stop_unsupported("it makes a texture of compressed or packed texels");
  const int sizes[] = {format.x, format.y, format.z, format.w};
  int channels = std::count(sizes, sizes + 4, format.x);
  bool has_valid_size =
      format.x == 16 || format.x == 32 || (format.x == 8 && format.f != cudaChannelFormatKindFloat);
  require(has_valid_size && format.f != cudaChannelFormatKindNone && channels != 3 &&
              std::all_of(sizes + channels, sizes + 4, [](int size) { return size == 0; }),
          "a texel must have 1, 2 or 4 channels, of one size", cudaErrorInvalidChannelDescriptor);
  return channels * format.x / 8;
}

static void *make_array(const cudaChannelFormatDesc *format, cudaExtent extent, unsigned flags,
                        void *next_level = nullptr) {
  require(format && extent.width > 0, "the array has no format, or no width");
  require(std::max({extent.width, extent.height, extent.depth}) <= LONGEST_TEXTURE,
          "the array is longer than a texture can be");
  require(!(flags & cudaArrayCubemap) || (extent.width == extent.height && extent.depth % 6 == 0),
          "a cubemap must have six square faces");
  Array array{.format = *format, .extent = extent, .flags = flags, .next_level = next_level};
  array.memory.xsize = extent.width * texel_bytes(*format);
  array.memory.ysize = std::max<u64>(1, extent.height);
  array.memory.pitch = allocate_rows(&array.memory.ptr, array.memory.xsize,
                                     array.memory.ysize * std::max<u64>(1, extent.depth));
  arrays[u64(array.memory.ptr)] = array;
  return array.memory.ptr;
}

static void *make_levels(const cudaChannelFormatDesc *format, cudaExtent extent, unsigned flags,
                         unsigned count) {
  auto halve = [](size_t size) { return size > 1 ? size / 2 : size; };
  bool has_layers = flags & (cudaArrayLayered | cudaArrayCubemap);
  cudaExtent half{halve(extent.width), halve(extent.height),
                  has_layers ? extent.depth : halve(extent.depth)};
  bool is_last = count <= 1 || !memcmp(&half, &extent, sizeof half);
  return make_array(format, extent, flags,
                    is_last ? nullptr : make_levels(format, half, flags, count - 1));
}

static void free_levels(void *handle) {
  if (!handle)
    return;
  void *next = array_of(handle).next_level;
  arrays.erase(u64(handle));
  free_device_memory(handle);
  free_levels(next);
}

// An array's side of a copy, of which x and the width are in bytes.
static Region region_in_array(const void *handle, cudaPos at, cudaExtent extent) {
  const Array &array = array_of(handle);
  require(at.x + extent.width <= array.memory.xsize && at.y + extent.height <= array.memory.ysize &&
              at.z + extent.depth <= std::max<u64>(1, array.extent.depth),
          "the copy goes outside the array");
  return region_in(array.memory, at);
}

// Where an array takes part, the width counts its texels, and so does its own x.
static void copy_box(const cudaMemcpy3DParms *box, Queue queue) {
  require(box, "the parameters are null");
  cudaArray_t either = box->dstArray ? box->dstArray : box->srcArray;
  u64 unit = either ? texel_bytes(array_of(either).format) : 1;
  cudaExtent extent{box->extent.width * unit, box->extent.height, box->extent.depth};
  auto side = [&](cudaArray_t array, const cudaPitchedPtr &memory, cudaPos at) {
    return array ? region_in_array(array, {at.x * unit, at.y, at.z}, extent)
                 : region_in(memory, at);
  };
  copy_region(side(box->dstArray, box->dstPtr, box->dstPos),
              side(box->srcArray, box->srcPtr, box->srcPos), extent, box->kind, queue);
}

static void copy_to_array(cudaArray_t to, cudaPos at, Region from, cudaExtent extent,
                          cudaMemcpyKind kind, Queue queue) {
  copy_region(region_in_array(to, at, extent), from, extent, kind, queue);
}

static void copy_from_array(Region to, cudaArray_const_t from, cudaPos at, cudaExtent extent,
                            cudaMemcpyKind kind, Queue queue) {
  copy_region(to, region_in_array(from, at, extent), extent, kind, queue);
}

// Returns the rows that so many bytes of an array take.
static cudaExtent rows_of(cudaArray_const_t handle, u64 x, u64 size) {
  u64 width = array_of(handle).memory.xsize;
  if (x + size <= width)
    return {size, 1, 1};
  if (x > 0 || size % width)
    stop_unsupported("it copies several rows of an array, and one of them only in part");
  return {width, size / width, 1};
}

extern "C" {

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                            cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t cudaMallocArray(cudaArray_t *result, const cudaChannelFormatDesc *format, size_t width,
                            size_t height, unsigned flags) {
  return call(__func__, [&] { give(result, make_array(format, {width, height, 0}, flags)); });
}

cudaError_t cudaMalloc3DArray(cudaArray_t *result, const cudaChannelFormatDesc *format,
                              cudaExtent extent, unsigned flags) {
  return call(__func__, [&] { give(result, make_array(format, extent, flags)); });
}

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t *result,
                                     const cudaChannelFormatDesc *format, cudaExtent extent,
                                     unsigned levels, unsigned flags) {
  levels = std::min<unsigned>(levels, MAX_MIPMAP_LEVELS);
  return call(__func__, [&] { give(result, make_levels(format, extent, flags, levels)); });
}

cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t *result, cudaMipmappedArray_const_t mipmap,
                                       unsigned level) {
  return call(__func__, [&] {
    void *handle = array_of(mipmap).memory.ptr;
    for (; level > 0; level--) {
      handle = array_of(handle).next_level;
      require(handle, "the mipmap has no such level");
    }
    give(result, handle);
  });
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  return call(__func__, [&] { free_levels(array); });
}

cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t mipmap) {
  return call(__func__, [&] { free_levels(mipmap); });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc *result, cudaArray_const_t array) {
  return call(__func__, [&] { give(result, array_of(array).format); });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc *format, cudaExtent *extent, unsigned *flags,
                             cudaArray_t handle) {
  return call(__func__, [&] {
    const Array &array = array_of(handle);
    if (format)
      *format = array.format;
    if (extent)
      *extent = array.extent;
    if (flags)
      *flags = array.flags;
  });
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms *box) {
  return call(__func__, [&] { copy_box(box, {}); });
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms *box, cudaStream_t stream) {
  return call(__func__, [&] { copy_box(box, stream); });
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch,
                                size_t width, size_t height, cudaMemcpyKind kind) {
  return call(__func__, [&] {
    copy_to_array(to, {x, y, 0}, region_at(from, pitch), {width, height, 1}, kind, {});
  });
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from,
                                     size_t pitch, size_t width, size_t height, cudaMemcpyKind kind,
                                     cudaStream_t stream) {
  return call(__func__, [&] {
    copy_to_array(to, {x, y, 0}, region_at(from, pitch), {width, height, 1}, kind, stream);
  });
}

cudaError_t cudaMemcpy2DFromArray(void *to, size_t pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t width, size_t height, cudaMemcpyKind kind) {
  return call(__func__, [&] {
    copy_from_array(region_at(to, pitch), from, {x, y, 0}, {width, height, 1}, kind, {});
  });
}

cudaError_t cudaMemcpy2DFromArrayAsync(void *to, size_t pitch, cudaArray_const_t from, size_t x,
                                       size_t y, size_t width, size_t height, cudaMemcpyKind kind,
                                       cudaStream_t stream) {
  return call(__func__, [&] {
    copy_from_array(region_at(to, pitch), from, {x, y, 0}, {width, height, 1}, kind, stream);
  });
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y,
                                     cudaArray_const_t from, size_t x, size_t y, size_t width,
                                     size_t height, cudaMemcpyKind kind) {
  return call(__func__, [&] {
    cudaExtent extent{width, height, 1};
    copy_to_array(to, {to_x, to_y, 0}, region_in_array(from, {x, y, 0}, extent), extent, kind, {});
  });
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t size,
                              cudaMemcpyKind kind) {
  return call(__func__, [&] {
    cudaExtent rows = rows_of(to, x, size);
    copy_to_array(to, {x, y, 0}, region_at(from, rows.width), rows, kind, {});
  });
}

cudaError_t cudaMemcpyFromArray(void *to, cudaArray_const_t from, size_t x, size_t y, size_t size,
                                cudaMemcpyKind kind) {
  return call(__func__, [&] {
    cudaExtent rows = rows_of(from, x, size);
    copy_from_array(region_at(to, rows.width), from, {x, y, 0}, rows, kind, {});
  });
}

} // extern "C"
} // namespace irsift
