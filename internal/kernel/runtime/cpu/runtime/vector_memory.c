// Loads and stores for a whole warp. The kernel passes and gets the lanes' values one after
// another.

#include "classes.h"
#include "vector_shadow.h"

enum { CACHE_LINE = 64, LARGEST_CACHED = 128 << 10 };

// What a load returns, unless that is the object's own memory.
static _Alignas(64) u8 loaded[WARP * MAX_VECTOR_COPY];

NOINLINE void check_lane_in_full(const VectorSite *site, u32 lane, u64 pointer) {
  Access access = {site->use, site->site, site->feature, site->alignment, 0, 0, 0, 0};
  if (may_hold_wrap(objects[pointer >> ID_SHIFT].size)) // this code does not track wraps
    give_up_vectors();
  enter_lane(lane);
  check_in_full(pointer, site->size, &access);
  enter_lane(0);
}

// Prepares an object that has no fast path for an access yet. Unless check_granules can then have
// the access, this checks it and returns true.
NOINLINE bool check_unless_granules_fit(const VectorSite *site, const Pattern *pattern,
                                        u64 lowest) {
  Object *object = &objects[lowest >> ID_SHIFT];
  u64 offset = offset_of(lowest);
  u32 size = site->size;
  bool is_near = pattern->range < 16 * CHUNK;
  if (object->chunk_is_filled && is_near)
    fill_chunks(object, offset, pattern->range + size);
  bool may_write = !(site->use & WRITES) || space_of(id_of(object)) != CONSTANT;
  if (needs_only_shadow(object) && may_write && (!object->chunk_is_filled || is_near)) {
    prepare_access(object, offset, size, site->use);
    if (!object->traced)
      return true;
    if (size == object->granule && !((offset | pattern->low_bits) & (size - 1)))
      return false;
  }
  for_each_lane (lane, pattern->mask)
    check_lane_in_full(site, lane, lowest + pattern->offsets[lane]);
  return true;
}

VECTOR_CODE NOINLINE bool lanes_find_written(Object *object, u64 offset, const Pattern *pattern,
                                             u32 size) {
  if (!object->granule)
    return false;
  while (object->written_prefix < object->size && is_written(object, object->written_prefix))
    object->written_prefix += object->granule;
  if (offset + pattern->range + size <= object->written_prefix)
    return true;
  // A tile with padding is never written in full.
  u32 shift = __builtin_ctz(object->granule);
  Epoch flags = WAS_WRITTEN, ages = 0;
  u32 step = pattern->equal == ALL_GROUPS ? GROUP : 1;
  for (u32 done = 0; done < size; done += object->granule) {
    for (u32 lane = 0; lane < WARP; lane += step) {
      Epoch cell = object->cells[(offset + done + pattern->offsets[lane]) >> shift];
      flags &= cell;
      ages |= cell - object->born;
    }
  }
  bool is_aligned = !((offset | pattern->low_bits) & (MIN(size, object->granule) - 1));
  return is_aligned && flags && (i64)ages >= 0;
}

// A site mostly moves through a buffer in equal steps, but of a size that a CPU does not foresee.
HOT void prefetch_next(const VectorSite *site, u64 pointer, u32 size) {
  static u64 last_pointers[256];
  u64 *last = &last_pointers[site->site % 256];
  const Object *object = &objects[pointer >> ID_SHIFT];
  u64 next = offset_of(2 * pointer - *last);
  *last = pointer;
  if (next >= object->size)
    return;
  for (u32 done = 0; done < WARP * MIN(size, MAX_GRANULE); done += CACHE_LINE)
    __builtin_prefetch(object->base + next + done);
  for (u32 lane = 0; object->fast_size == size && lane < WARP; lane += CACHE_LINE / sizeof(Epoch))
    __builtin_prefetch(&object->cells[next / size + lane]);
}

// The fibers tell what it means to touch a copy that is in flight.
HOT void give_up_if_in_flight(u64 pointer, u32 size) {
  const Object *object = &objects[pointer >> ID_SHIFT];
  if (is_shared(object) && is_in_flight(object, offset_of(pointer), size))
    give_up_vectors();
}

static NOINLINE void give_up_if_any_in_flight(const Pattern *pattern, u64 lowest, u32 size) {
  for_each_lane (lane, pattern->mask)
    give_up_if_in_flight(lowest + pattern->offsets[lane], size);
}

// Returns the least pointer of an access that is plainly within one object, or else zero.
VECTOR_CODE HOT u64 locate(const VectorAccess *a, u32 size) {
  Pattern *pattern = a->pattern;
  if (pattern->mask != a->mask)
    analyse_pattern(pattern, a->mask, size);
  u64 index = pattern->least_index + a->addend;
  u64 lowest = resolved(a->base + pattern->least_address + index * pattern->scale);
  if (unlikely(pattern->is_spread || index + pattern->index_range > UINT32_MAX ||
               offset_of(lowest) + pattern->range + size > objects[lowest >> ID_SHIFT].size ||
               (lowest | pattern->low_bits) & (a->site->alignment - 1)))
    return 0;
  if (unlikely(irsift_has_copies) && is_shared(&objects[lowest >> ID_SHIFT]))
    give_up_if_any_in_flight(pattern, lowest, size);
  if (run.sampling)
    note_pattern(a->site, pattern, lowest);
  if (objects[lowest >> ID_SHIFT].size > LARGEST_CACHED && pattern->consecutive)
    prefetch_next(a->site, lowest, size);
  return lowest;
}

HOT u8 *memory_at(u64 pointer) { return objects[pointer >> ID_SHIFT].base + offset_of(pointer); }

// Checks the access of one lane to an object, and returns its real address.
static u8 *check_lane(const VectorSite *site, u32 lane, u64 pointer) {
  pointer = resolved(pointer);
  Object *object = &objects[pointer >> ID_SHIFT];
  if (!fits(offset_of(pointer), site->size, object->size) || pointer & (site->alignment - 1))
    give_up_vectors();
  if (irsift_has_copies)
    give_up_if_in_flight(pointer, site->size);
  if (site->use & WRITES)
    note_vector_write(object);
  if (site->use & WRITES || !object->reads_are_free)
    check_lane_in_full(site, lane, pointer);
  return memory_at(pointer);
}

u8 *access_as_lane(u32 lane, u64 pointer, u32 size, const Access *a) {
  return check_lane(&(VectorSite){size, a->alignment, a->use, a->site, 0}, lane, pointer);
}

void note_repeated_write(Object *object) { note_vector_write(object); }

// Takes what locate does not: locals, lanes in different objects or far apart, and bugs.
static NOINLINE void transfer_by_lane(VectorAccess a, u8 *values) {
  if (transfer_rows(&a, values))
    return;
  for_each_lane (lane, a.mask) {
    u64 pointer = pointer_of_lane(&a, lane);
    u8 *value = values + lane * a.site->size;
    if (pointer >> ID_SHIFT >= FIRST_LOCAL)
      transfer_local(a.site, lane, pointer, value);
    else
      copy_piece(check_lane(a.site, lane, pointer), value, a.site->size, a.site->use & WRITES);
  }
}

// Stores whole vectors, since a CPU cannot forward several small stores to the kernel's one load.
VECTOR_CODE HOT void gather_words(const u8 *memory, const Pattern *pattern) {
  typedef u32 Unaligned __attribute__((aligned(1)));
  const u32 *offsets = pattern->offsets;
  Group *groups = (Group *)loaded;
  if (pattern->equal == ALL_GROUPS) {
    for (u32 group = 0; group < WARP / GROUP; group++)
      groups[group] = *(const Unaligned *)(memory + offsets[group * GROUP]);
    return;
  }
  for (u32 group = 0; group < WARP / GROUP; group++) {
    Group words;
    for (u32 i = 0; i < GROUP; i++)
      words[i] = *(const Unaligned *)(memory + offsets[group * GROUP + i]);
    groups[group] = words;
  }
}

VECTOR_CODE HOT const u8 *load(VectorAccess a, u32 size) {
  u64 lowest = locate(&a, size);
  if (unlikely(!lowest)) {
    transfer_by_lane(a, loaded);
    return loaded;
  }
  const Pattern *pattern = a.pattern;
  check_lanes(a.site, pattern, lowest, size, READS);
  const u8 *restrict memory = memory_at(lowest);
  if (pattern->is_contiguous)
    return memory;
  if (pattern->consecutive == ALL_GROUPS) {
    for (u32 lane = 0; lane < WARP; lane += GROUP)
      memcpy(loaded + lane * size, memory + pattern->offsets[lane], GROUP * size);
  } else if (size == sizeof(u32)) {
    gather_words(memory, pattern);
  } else {
    for (u32 lane = 0; lane < WARP; lane++)
      memcpy(loaded + lane * size, memory + pattern->offsets[lane], size);
  }
  return loaded;
}

VECTOR_CODE HOT void store(VectorAccess a, u32 size, u8 *values) {
  u64 lowest = locate(&a, size);
  if (unlikely(!lowest)) {
    transfer_by_lane(a, values);
    return;
  }
  const Pattern *pattern = a.pattern;
  check_lanes(a.site, pattern, lowest, size, WRITES);
  u8 *memory = memory_at(lowest);
  if (pattern->consecutive == ALL_GROUPS) {
    for (u32 lane = 0; lane < WARP; lane += GROUP)
      memcpy(memory + pattern->offsets[lane], values + lane * size, GROUP * size);
  } else {
    for_each_lane (lane, a.mask)
      memcpy(memory + pattern->offsets[lane], values + lane * size, size);
  }
}

// The common sizes have hooks of their own, in which the size is a constant.
#define DEFINE_HOOKS(suffix, size)                                                                 \
  VECTOR_CODE const u8 *irsift_vector_load##suffix(const VectorSite *site, u32 mask, u32 addend,   \
                                                   u64 base, Pattern *pattern) {                   \
    return load((VectorAccess){site, mask, addend, base, pattern}, size);                          \
  }                                                                                                \
  VECTOR_CODE void irsift_vector_store##suffix(const VectorSite *site, u32 mask, u32 addend,       \
                                               u64 base, Pattern *pattern, u8 *values) {           \
    store((VectorAccess){site, mask, addend, base, pattern}, size, values);                        \
  }
DEFINE_HOOKS(1, 1)
DEFINE_HOOKS(2, 2)
DEFINE_HOOKS(4, 4)
DEFINE_HOOKS(8, 8)
DEFINE_HOOKS(16, 16)
DEFINE_HOOKS(, site->size)

// Returns a copy of a value for each lane.
const u8 *irsift_vector_repeat(const u8 *value, u32 size) {
  for (u32 lane = 0; lane < WARP; lane++)
    memcpy(loaded + lane * size, value, size);
  return loaded;
}

VECTOR_CODE void irsift_vector_fill(const VectorSite *site, u32 mask, u32 addend, u64 base,
                                    Pattern *pattern, u32 byte) {
  if (!fill_rows(&(VectorAccess){site, mask, addend, base, pattern}, byte))
    irsift_vector_store(site, mask, addend, base, pattern, memset(loaded, byte, WARP * site->size));
}

// In a kernel with fences, an update whose result is used has that among its flags, and so is not
// taken.
VECTOR_CODE HOT bool try_to_update_all(const VectorAccess *a, u32 size, u8 **addresses) {
  bool suits = a->site->size == size && a->site->use == (READS | WRITES);
  u64 lowest = suits ? locate(a, size) : 0;
  if (!lowest)
    return false;
  check_lanes(a->site, a->pattern, lowest, size, READS | WRITES);
  u8 *memory = memory_at(lowest);
  for (u32 lane = 0; lane < WARP; lane++)
    addresses[lane] = memory + a->pattern->offsets[lane];
  return true;
}

// Checks an atomic access, and gives each lane's real address. The kernel then makes it lane by
// lane.
VECTOR_CODE void irsift_vector_atomic(const VectorSite *site, u32 mask, u32 addend, u64 base,
                                      Pattern *pattern, u8 **addresses) {
  VectorAccess a = {site, mask, addend, base, pattern};
  if (try_to_update_all(&a, 4, addresses) || try_to_update_all(&a, 8, addresses) ||
      try_to_update_all(&a, 2, addresses))
    return;
  while (mask) {
    u32 lane = take_next_lane(&mask);
    addresses[lane] = check_lane(site, lane, pointer_of_lane(&a, lane));
  }
}

void irsift_vector_synchronise(u32 mask, const u64 *pointers, u32 size, const u32 *semantics) {
  while (mask) {
    u32 lane = take_next_lane(&mask);
    enter_lane(lane);
    irsift_synchronise(pointers[lane], size, semantics[lane]);
  }
  enter_lane(0);
}

void irsift_vector_fence(u32 mask, const u32 *semantics) {
  for_each_lane (lane, mask) {
    enter_lane(lane);
    irsift_fence(semantics[lane]);
  }
  enter_lane(0);
}

// Checks a weak load from one address by all the lanes of a mask, and returns the real address.
VECTOR_CODE const u8 *irsift_vector_load_uniform(const VectorSite *site, u32 mask, u64 pointer) {
  static Pattern same = {.equal = ALL_GROUPS};
  pointer = resolved(pointer);
  Object *object = &objects[pointer >> ID_SHIFT];
  if (unlikely(offset_of(pointer) + site->size > object->size || pointer & (site->alignment - 1)))
    give_up_vectors();
  if (unlikely(irsift_has_copies))
    give_up_if_in_flight(pointer, site->size);
  if (run.sampling) {
    same.mask = mask;
    same.steps = mask & (mask - 1) ? STEP_SAME : 0;
    note_pattern(site, &same, pointer);
  }
  if (!object->reads_are_free &&
      !may_read_untraced(object, offset_of(pointer), &same, site->size)) {
    u32 ends = (mask & -mask) | 1u << (WARP - 1 - __builtin_clz(mask));
    for_each_lane (lane, two_lanes_stand_for_all() ? ends : mask)
      check_lane_in_full(site, lane, pointer);
  }
  return memory_at(pointer);
}
