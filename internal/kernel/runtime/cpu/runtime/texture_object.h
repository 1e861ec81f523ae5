// A cudaTextureObject_t or a cudaSurfaceObject_t points to one of these, in the device's memory.
// So the use of a destroyed one is seen like that of any freed memory.
#pragma once

#include <stdbool.h>

#include "wire.h"

#define TEXTURE_TAG 0x72747874u
#define SURFACE_TAG 0x66727573u

enum { MAX_MIPMAP_LEVELS = 18 };

// These two are in the order of cudaChannelFormatKind and of cudaTextureAddressMode.
typedef enum { SIGNED_CHANNELS, UNSIGNED_CHANNELS, FLOAT_CHANNELS } ChannelKind;
typedef enum { ADDRESS_WRAP, ADDRESS_CLAMP, ADDRESS_MIRROR, ADDRESS_BORDER } AddressMode;

typedef struct {
  u64 pointer, pitch;
  u32 sizes[3]; // in texels, and at least 1. Layers and faces are along the last
} Image;

typedef struct {
  u32 tag;
  u32 channels, channel_bytes;
  ChannelKind kind;
  AddressMode modes[3];
  bool has_normalised_coordinates, has_normalised_values, filters, filters_levels;
  u32 border[4]; // as a fetch gives it
  float level_bias, least_level, most_level;
  u32 level_count;
  Image levels[MAX_MIPMAP_LEVELS];
} TextureObject;
