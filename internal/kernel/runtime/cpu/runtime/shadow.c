// Checks an access against those that shadow memory remembers, and records it.

#include "shadow.h"

// A Visit is an access at one of its granules.
typedef struct {
  const Object *object;
  const Access *access;
  u64 start, size; // of the whole access
  u64 offset;      // of the granule
  Epoch epoch;
} Visit;

static bool is_nan(u64 bits, u32 size) {
  return size == 4 ? bits << 33 > 0x7f800000ull << 33 : bits << 1 > 0x7ffull << 53;
}

// Tells whether a store leaves memory as it is. A GPU computes one NaN where this
// CPU computes many, so two NaNs are the same value.
static bool stores_the_same(const Visit *v) {
  const Access *a = v->access;
  if (a->use & READS)
    return false;
  if (a->use & COPIES)
    return a->source && !memcmp(a->source, v->object->base + v->start, v->size);
  u64 old = 0;
  memcpy(&old, v->object->base + v->start, v->size);
  return old == a->bits || (a->use & FLOATS && is_nan(old, v->size) && is_nan(a->bits, v->size));
}

// Atomics of one block, or for the whole device, never race with one another.
HOT bool are_compatible_atomics(Epoch earlier, Epoch access) {
  return earlier & access & ATOMIC &&
         (earlier >= run.turn_began || !((earlier | access) & BLOCK_SCOPE));
}

HOT void check_against(const Visit *v, Epoch earlier, bool written) {
  if (!((earlier | v->epoch) & IS_WRITE) || is_plainly_ordered(v->object, earlier, v->epoch) ||
      are_compatible_atomics(earlier, v->epoch) || is_ordered_directly(earlier))
    return;
  if (HOSTED && has_known_race(v->object))
    return;
  if (run.ignores_atomics)
    give_up_vectors();
  // Against a reader alone, writing what is there by chance proves no good intent.
  // Vector code does not tell what it stores.
  bool same_value = written && !run.vectorised && stores_the_same(v);
  conflict(earlier, v->epoch, v->object, v->offset, same_value);
}

// Tells whether all that would race with an earlier access would race with this one too.
HOT bool stands_for(const Visit *v, Epoch earlier) {
  if (earlier < v->object->settled)
    return true;
  bool covers_writes = v->epoch & IS_WRITE || !(earlier & IS_WRITE);
  bool covers_weak = !is_strong(v->epoch) || (is_strong(earlier) && !(earlier & BLOCK_SCOPE));
  return covers_writes && covers_weak &&
         (is_plainly_ordered(v->object, earlier, v->epoch) || is_ordered_directly(earlier));
}

HOT void add_to_others(const Visit *v, u64 granule, Epoch epoch) {
  Epoch *first = &v->object->firsts[granule];
  if (*first < v->object->settled || (epoch == v->epoch && stands_for(v, *first)))
    *first = epoch;
  else
    v->object->latests[granule] = epoch;
}

HOT void track_granule(const Visit *v, u64 granule) {
  const Object *object = v->object;
  Epoch *cell = &object->cells[granule];
  Epoch old = *cell;
  bool written = was_written(object, old);
  if (!written && object->undefined && v->access->use & READS)
    written = read_undefined(object, v->offset, v->access->site);

  Epoch has_others = old < object->settled ? 0 : old & HAS_OTHERS;
  check_against(v, old, written);
  if (has_others) {
    check_against(v, object->firsts[granule], written);
    check_against(v, object->latests[granule], written);
  }

  bool writes = v->epoch & IS_WRITE;
  Epoch flags = written || writes ? WAS_WRITTEN : 0;
  if (writes && !is_strong(v->epoch)) { // all the earlier ones are ordered before it, or reported
    *cell = v->epoch | flags;
  } else if (stands_for(v, old)) {
    *cell = v->epoch | flags | has_others;
  } else if (writes) {
    add_to_others(v, granule, old);
    *cell = v->epoch | flags | HAS_OTHERS;
  } else {
    add_to_others(v, granule, v->epoch);
    *cell = (old & ~(Epoch)ONLY_UPDATED) | HAS_OTHERS;
  }
}

void track_access(const Object *object, u64 offset, u64 size, const Access *access) {
  Epoch epoch = run.epoch | access->site | (access->use & WRITES ? IS_WRITE : 0);
  Visit visit = {object, access, offset, size, offset, epoch};
  u64 granule = offset >> __builtin_ctz(object->granule);
  for (; visit.offset < offset + size; visit.offset += object->granule, granule++) {
    bool is_common = !is_strong(epoch) && (epoch & IS_WRITE ? try_to_write(object, granule, epoch)
                                                            : try_to_read(object, granule, epoch));
    if (!is_common)
      track_granule(&visit, granule);
  }
}

static Epoch cell_at(const Object *object, u64 offset) {
  return object->granule ? object->cells[offset >> __builtin_ctz(object->granule)] : 0;
}

Epoch last_write_of(const Object *object, u64 offset) {
  Epoch cell = cell_at(object, offset);
  return cell >= object->settled && cell & IS_WRITE ? cell : 0;
}

bool is_written(const Object *object, u64 offset) {
  return was_written(object, cell_at(object, offset));
}
