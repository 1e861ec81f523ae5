// Textures and surfaces, by the formulas of the CUDA guide's "Texture Fetching".
//
// Each texel is read or written as an ordinary access, so that every detector sees it. One whose
// weight is zero is not read.

#include "texture.h"
#include "float_format.h"
#include "runtime.h"
#include "texture_object.h"

enum { CUBE_FACES = 6, WEIGHT_STEPS = 256 };

static u64 fetched[4]; // which the kernel takes before another thread runs

u64 irsift_fetched(u32 channel) { return fetched[channel]; }

static const TextureObject *object_of(u32 site, u64 handle, u32 tag) {
  const TextureObject *object = (const TextureObject *)peek(handle, sizeof *object);
  if (!object && handle >> ID_SHIFT) // to name the allocation, if it is freed
    access_as(thread_of(run.epoch), handle, 1, (Access){READS, site, .alignment = 1});
  if (!object || object->tag != tag)
    stop(fault_here(INVALID_TEXTURE, site));
  return object;
}

static u64 row_of(const Image *image, i64 y, i64 z) {
  return image->pointer + (z * image->sizes[1] + y) * image->pitch;
}

static i64 clamp_index(i64 index, i64 size) { return MAX(0, MIN(index, size - 1)); }

// Returns the index of the texel to read, or -1 for the border.
static i64 apply_mode(AddressMode mode, i64 index, i64 size) {
  if (index >= 0 && index < size)
    return index;
  i64 period = mode == ADDRESS_MIRROR ? 2 * size : size;
  i64 wrapped = (index % period + period) % period;
  switch (mode) {
  case ADDRESS_CLAMP:
    return clamp_index(index, size);
  case ADDRESS_BORDER:
    return -1;
  default:
    return wrapped < size ? wrapped : period - 1 - wrapped;
  }
}

HOT u32 bits_of_float(float x) { return __builtin_bit_cast(u32, x); }
HOT float float_of_bits(u32 bits) { return __builtin_bit_cast(float, bits); }

// Widens a channel to the 32 bits of a fetch.
static u32 promote(const TextureObject *texture, u32 bits) {
  u32 width = 8 * texture->channel_bytes, unused = 32 - width;
  if (texture->kind == FLOAT_CHANNELS)
    return width == 32 ? bits : bits_of_float(decode(F16, 0, bits));
  bool is_signed = texture->kind == SIGNED_CHANNELS;
  int value = is_signed ? (int)(bits << unused) >> unused : (int)bits;
  if (!texture->has_normalised_values)
    return value;
  return bits_of_float(MAX(-1.0f, value / (float)low_bits(width - is_signed)));
}

typedef struct {
  u32 site, axes;
  const TextureObject *texture;
  const Image *image;
  u32 layer;
} Fetch;

static void read_texel(const Fetch *fetch, const i64 wanted[3], u32 channels[4]) {
  const TextureObject *texture = fetch->texture;
  i64 at[3] = {0, 0, fetch->layer};
  for (u32 axis = 0; axis < fetch->axes; axis++) {
    at[axis] = apply_mode(texture->modes[axis], wanted[axis], fetch->image->sizes[axis]);
    if (at[axis] < 0) {
      memcpy(channels, texture->border, sizeof texture->border);
      return;
    }
  }
  u32 size = texture->channels * texture->channel_bytes;
  u64 pointer = row_of(fetch->image, at[1], at[2]) + at[0] * size;
  const u8 *texel = access_as(thread_of(run.epoch), pointer, size,
                              (Access){READS, fetch->site, .alignment = size});
  memset(channels, 0, 4 * sizeof *channels);
  for (u32 i = 0; i < texture->channels; i++) {
    memcpy(&channels[i], texel + i * texture->channel_bytes, texture->channel_bytes);
    channels[i] = promote(texture, channels[i]);
  }
}

// A GPU keeps eight bits of a weight.
static float weight_of(double position) {
  return nearbyint((position - floor(position)) * WEIGHT_STEPS) / WEIGHT_STEPS;
}

// Gives the first texel along each axis, and the weight of the one after it.
static void find_texels(const Fetch *fetch, const float *coordinates, bool filters, i64 first[3],
                        float weights[3]) {
  for (u32 axis = 0; axis < fetch->axes; axis++) {
    float x = coordinates[axis];
    if (fetch->texture->has_normalised_coordinates)
      x *= fetch->image->sizes[axis];
    double position = (isnan(x) ? 0 : MAX(-0x1p40, MIN(x, 0x1p40))) - (filters ? 0.5 : 0);
    first[axis] = floor(position);
    weights[axis] = filters ? weight_of(position) : 0;
  }
}

static void add_weighted(u32 sums[4], const u32 channels[4], float weight) {
  for (u32 i = 0; i < 4; i++)
    sums[i] = weight == 1
                  ? channels[i] // which may be an integer
                  : bits_of_float(float_of_bits(sums[i]) + weight * float_of_bits(channels[i]));
}

static void filter(const Fetch *fetch, const float *coordinates, float share, u32 sums[4]) {
  i64 first[3];
  float weights[3];
  find_texels(fetch, coordinates, fetch->texture->filters, first, weights);
  for (u32 corner = 0; corner < 1u << fetch->axes; corner++) {
    i64 at[3];
    float weight = share;
    for (u32 axis = 0; axis < fetch->axes; axis++) {
      bool is_next = corner >> axis & 1;
      at[axis] = first[axis] + is_next;
      weight *= is_next ? weights[axis] : 1 - weights[axis];
    }
    if (weight == 0)
      continue;
    u32 channels[4];
    read_texel(fetch, at, channels);
    add_weighted(sums, channels, weight);
  }
}

static void filter_levels(Fetch fetch, const float *coordinates, float level, u32 sums[4]) {
  const TextureObject *texture = fetch.texture;
  level = fminf(fmaxf(level + texture->level_bias, texture->least_level), texture->most_level);
  level = fminf(fmaxf(level, 0), texture->level_count - 1);
  float of_next = texture->filters_levels ? weight_of(level) : 0;
  fetch.image = &texture->levels[(u32)(texture->filters_levels ? level : level + 0.5f)];
  if (of_next < 1)
    filter(&fetch, coordinates, 1 - of_next, sums);
  fetch.image++;
  if (of_next > 0)
    filter(&fetch, coordinates, of_next, sums);
}

// Gives one channel of the four texels that filtering would use, anticlockwise from the lower left.
static void gather(const Fetch *fetch, const float *coordinates, u32 channel, u32 results[4]) {
  i64 first[3];
  float weights[3];
  find_texels(fetch, coordinates, true, first, weights);
  for (u32 i = 0; i < 4; i++) {
    u32 channels[4];
    read_texel(fetch, (i64[3]){first[0] + (i == 1 || i == 2), first[1] + (i < 2)}, channels);
    results[i] = channels[channel];
  }
}

// Replaces a direction with the place on the face that it points at, and returns that face.
static u32 project_on_cube(float at[3]) {
  float x = at[0], y = at[1], z = at[2];
  u32 axis = fabsf(z) >= MAX(fabsf(x), fabsf(y)) ? 2 : fabsf(y) >= fabsf(x) ? 1 : 0;
  u32 face = 2 * axis + (at[axis] < 0);
  const float places[CUBE_FACES][2] = {{-z, -y}, {z, -y}, {x, z}, {x, -z}, {x, -y}, {-x, -y}};
  float major = fabsf(at[axis]);
  at[0] = (places[face][0] / major + 1) / 2;
  at[1] = (places[face][1] / major + 1) / 2;
  return face;
}

// The last argument is the bits of the mipmap's level, or the channel to gather.
NOINLINE void irsift_sample(u32 site, TextureFlags flags, u64 handle, u32 layer, u32 x, u32 y,
                            u32 z, u32 level) {
  const TextureObject *texture = object_of(site, handle, TEXTURE_TAG);
  Fetch fetch = {site, flags & TEXTURE_AXES, texture, texture->levels, 0};
  float coordinates[3] = {float_of_bits(x), float_of_bits(y), float_of_bits(z)};
  u32 faces = flags & TEXTURE_IS_CUBE ? CUBE_FACES : 1;
  fetch.layer = faces * clamp_index(layer, fetch.image->sizes[2] / faces);
  if (flags & TEXTURE_IS_CUBE) {
    if (fetch.image->sizes[2] % CUBE_FACES)
      stop(fault_here(INVALID_TEXTURE, site));
    fetch.layer += project_on_cube(coordinates);
    fetch.axes = 2;
  }
  u32 results[4] = {};
  if (flags & TEXTURE_HAS_INDICES)
    read_texel(&fetch, (i64[3]){(int)x, (int)y, (int)z}, results);
  else if (flags & TEXTURE_GATHERS)
    gather(&fetch, coordinates, level, results);
  else
    filter_levels(fetch, coordinates, float_of_bits(level), results);
  for (u32 i = 0; i < 4; i++)
    fetched[i] = results[i];
}

// Returns zero for an access that is ignored. x counts bytes.
static u64 locate_in_surface(u32 site, TextureFlags flags, u64 handle, const int wanted[3],
                             u32 size) {
  const TextureObject *surface = object_of(site, handle, SURFACE_TAG);
  const Image *image = surface->levels;
  i64 row_bytes = (i64)image->sizes[0] * surface->channels * surface->channel_bytes;
  i64 ends[3] = {row_bytes - size + 1, image->sizes[1], image->sizes[2]}, at[3];
  for (u32 axis = 0; axis < 3; axis++) {
    at[axis] = clamp_index(wanted[axis], ends[axis]);
    if ((at[axis] == wanted[axis] && ends[axis] > 0) || flags & SURFACE_CLAMPS)
      continue;
    if (flags & SURFACE_IGNORES)
      return 0;
    Fault fault = fault_here(OUTSIDE_SURFACE, site);
    fault.detail = axis;
    fault.offset = wanted[axis];
    fault.object_size = axis == 0 ? row_bytes : ends[axis];
    stop(fault);
  }
  return row_of(image, at[1], at[2]) + at[0];
}

// Moves so many elements of so many bytes. z is also the layer.
NOINLINE void irsift_surface(u32 site, TextureFlags flags, u64 handle, int x, int y, int z,
                             u32 count, u32 bytes, u64 first, u64 second, u64 third, u64 fourth) {
  u32 size = count * bytes;
  u64 pointer = locate_in_surface(site, flags, handle, (int[3]){x, y, z}, size);
  memset(fetched, 0, sizeof fetched);
  if (!pointer)
    return;
  u64 stored[4] = {first, second, third, fourth};
  u8 packed[sizeof stored];
  for (u32 i = 0; i < count; i++)
    memcpy(packed + i * bytes, &stored[i], bytes);
  Access access = {flags & SURFACE_IS_WRITTEN ? WRITES | COPIES : READS, site, 0, size,
                   .source = packed};
  u8 *memory = access_as(thread_of(run.epoch), pointer, size, access);
  if (flags & SURFACE_IS_WRITTEN)
    memcpy(memory, packed, size);
  for (u32 i = 0; i < count; i++)
    memcpy(&fetched[i], memory + i * bytes, bytes);
}
