// The calls that make texture and surface objects.

#include "host.h"
#include "texture_object.h"

namespace irsift {

static void set_format(TextureObject &object, const cudaChannelFormatDesc &format) {
  object.channels = texel_bytes(format) / (format.x / 8);
  object.channel_bytes = format.x / 8;
  object.kind = ChannelKind(format.f);
}

static void add_level(TextureObject &object, const Array &array) {
  set_format(object, array.format);
  object.levels[object.level_count++] = {u64(array.memory.ptr),
                                         array.memory.pitch,
                                         {u32(array.extent.width), u32(array.memory.ysize),
                                          u32(std::max<u64>(1, array.extent.depth))}};
}

static void use_memory(TextureObject &object, void *pointer, u64 width, u64 height, u64 pitch) {
  require(allocation_at(u64(pointer)), "the texture's memory is not the device's");
  require(width > 0 && height > 0 && width <= LONGEST_LINEAR_TEXTURE && height <= LONGEST_TEXTURE,
          "the texture is empty, or too large");
  require(pitch % properties().texturePitchAlignment == 0, "the pitch is no multiple of 32");
  object.levels[object.level_count++] = {u64(pointer), pitch, {u32(width), u32(height), 1}};
}

static TextureObject object_on(const cudaResourceDesc *resource, u32 tag) {
  require(resource, "the resource is null");
  TextureObject object{.tag = tag};
  const auto &[linear, pitched] = std::pair(resource->res.linear, resource->res.pitch2D);
  switch (resource->resType) {
  case cudaResourceTypeArray:
    add_level(object, array_of(resource->res.array.array));
    break;
  case cudaResourceTypeMipmappedArray:
    for (void *level = resource->res.mipmap.mipmap; level; level = array_of(level).next_level)
      add_level(object, array_of(level));
    break;
  case cudaResourceTypeLinear:
    set_format(object, linear.desc);
    use_memory(object, linear.devPtr, linear.sizeInBytes / texel_bytes(linear.desc), 1, 0);
    break;
  case cudaResourceTypePitch2D:
    set_format(object, pitched.desc);
    use_memory(object, pitched.devPtr, pitched.width, pitched.height, pitched.pitchInBytes);
    break;
  }
  require(object.level_count > 0, "the resource is of no known type, or null");
  return object;
}

static void set_sampling(TextureObject &object, const cudaTextureDesc &wanted) {
  object.has_normalised_coordinates = wanted.normalizedCoords;
  object.filters = wanted.filterMode == cudaFilterModeLinear;
  bool gives_floats = object.kind == FLOAT_CHANNELS || object.has_normalised_values;
  require(gives_floats || !object.filters, "only floats can be filtered",
          cudaErrorInvalidFilterSetting);
  object.filters_levels = gives_floats && wanted.mipmapFilterMode == cudaFilterModeLinear;
  object.level_bias = wanted.mipmapLevelBias;
  object.least_level = wanted.minMipmapLevelClamp;
  object.most_level = wanted.maxMipmapLevelClamp;
  memcpy(object.border, wanted.borderColor, sizeof object.border);
  for (int axis = 0; axis < 3; axis++) { // only normalised coordinates can repeat
    bool is_kept = wanted.normalizedCoords || wanted.addressMode[axis] == cudaAddressModeBorder;
    object.modes[axis] = is_kept ? AddressMode(wanted.addressMode[axis]) : ADDRESS_CLAMP;
  }
}

static u64 put_on_device(const TextureObject &object) {
  Allocation &allocation = allocate(DEVICE_MEMORY, sizeof object);
  memcpy(allocation.base, &object, sizeof object);
  allocation.initialised.set(0, sizeof object);
  return allocation.address;
}

extern "C" {

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *result, const cudaResourceDesc *resource,
                                    const cudaTextureDesc *wanted,
                                    const cudaResourceViewDesc *view) {
  return call(__func__, [&] {
    require(wanted, "the texture's description is null");
    if (view || wanted->sRGB || wanted->seamlessCubemap)
      stop_unsupported("it makes a texture that has a view, is in sRGB, or is a seamless cubemap");
    TextureObject object = object_on(resource, TEXTURE_TAG);
    object.has_normalised_values = wanted->readMode == cudaReadModeNormalizedFloat &&
                                   object.kind != FLOAT_CHANNELS && object.channel_bytes < 4;
    if (resource->resType == cudaResourceTypeLinear) // outside which a fetch gives zero
      std::fill_n(object.modes, 3, ADDRESS_BORDER);
    else
      set_sampling(object, *wanted);
    give(result, put_on_device(object));
  });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *result, const cudaResourceDesc *resource) {
  return call(__func__, [&] {
    TextureObject object = object_on(resource, SURFACE_TAG);
    require(resource->resType == cudaResourceTypeArray, "a surface must be of an array");
    give(result, put_on_device(object));
  });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
  return call(__func__, [&] { free_device_memory(reinterpret_cast<void *>(texture)); });
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) {
  return call(__func__, [&] { free_device_memory(reinterpret_cast<void *>(surface)); });
}

} // extern "C"
} // namespace irsift
