// Checks the promise that __restrict__ makes, for objects that several parameters point into.
//
// Such an object has a second shadow, which remembers the parameters that have read and written
// each granule. Threads and their order do not matter: the compiler may keep what one parameter
// reads in a register or a read-only cache, and move what another writes past it.

#include <stdlib.h>
#include <sys/mman.h>

#include "runtime.h"

// What package instrument defines. A kernel with no __restrict__ parameter has no pointers here.
typedef struct {
  u32 offset; // in the parameters
  u32 is_restrict;
} Pointer;
extern const u32 irsift_pointer_count;
extern const Pointer irsift_pointers[];  // the first is pointer 1
extern const u32 irsift_site_pointers[]; // for each site, the one that it goes through, or zero

// The last write of a granule, and its last reads through two different pointers.
typedef struct {
  Epoch write, reads[2];
} Uses;

typedef struct {
  const Object *object;
  Uses *uses;
  size_t bytes;
} Watched;

enum {
  MAX_POINTERS = 4096,       // that fit in a kernel's parameters
  LARGEST_CLEARED = 1 << 20, // a larger shadow is mapped, and so costs only what is touched
};

static Watched watched[MAX_POINTERS / 2];
static u32 watched_count;
static Fault first_in_place;

static void stop_watching(void) {
  while (watched_count > 0) {
    const Watched *last = &watched[--watched_count];
    if (last->bytes > LARGEST_CLEARED)
      munmap(last->uses, last->bytes);
    else
      free(last->uses);
  }
}

static void start_watching(Object *object) {
  size_t bytes = (object->size / irsift_granule + 1) * sizeof(Uses);
  Uses *uses = bytes > LARGEST_CLEARED ? reserve(bytes) : calloc(1, bytes);
  if (!uses)
    abort();
  watched[watched_count++] = (Watched){object, uses, bytes};
  object->restricted = true;
  update_fast_paths(object);
}

static Object *target_of(const Pointer *pointer) {
  u64 address;
  memcpy(&address, parameters + pointer->offset, sizeof address);
  return &objects[resolved(address) >> ID_SHIFT];
}

// Sets restricted in such objects, before the launch starts.
void watch_restrict_pointers(const Launch *launch) {
  (void)launch;
  stop_watching();
  first_in_place.kind = NO_FAULT;
  if (HOSTED && has_known_restrict_alias())
    return;
  const Pointer *end = irsift_pointers + irsift_pointer_count;
  for (const Pointer *pointer = irsift_pointers; pointer < end; pointer++) {
    Object *object = target_of(pointer);
    if (!pointer->is_restrict || object->size == 0)
      continue;
    for (const Pointer *other = irsift_pointers; other < end && !object->restricted; other++)
      if (other != pointer && target_of(other) == object)
        start_watching(object);
  }
}

static u32 pointer_of(Epoch access) { return irsift_site_pointers[(access & SITE_MASK) - 1]; }

static bool are_promised_apart(Epoch earlier, Epoch access) {
  if (!earlier || pointer_of(earlier) == pointer_of(access))
    return false;
  return irsift_pointers[pointer_of(earlier) - 1].is_restrict ||
         irsift_pointers[pointer_of(access) - 1].is_restrict;
}

static COLD Fault broken_promise(FaultKind kind, const Object *object, u64 offset, Epoch earlier,
                                 Epoch access) {
  Fault fault = fault_here(kind, access & SITE_MASK);
  fault.other = actor_at(earlier);
  fault.object = id_of(object);
  fault.offset = offset;
  fault.object_size = object->size;
  return fault;
}

void check_restrict(const Object *object, u64 offset, u64 size, const Access *access) {
  Epoch epoch = run.epoch | access->site;
  if (irsift_pointer_count == 0 || !pointer_of(epoch))
    return;
  const Watched *entry = watched;
  while (entry->object != object)
    entry++;
  for (u64 at = offset; at < offset + size; at += irsift_granule) {
    Uses *uses = &entry->uses[at / irsift_granule];
    if (are_promised_apart(uses->write, epoch))
      stop(broken_promise(RESTRICT_ALIAS, object, at, uses->write, epoch));
    if (!(access->use & WRITES)) {
      bool is_another = uses->reads[0] && pointer_of(uses->reads[0]) != pointer_of(epoch);
      uses->reads[is_another] = epoch;
      continue;
    }
    uses->write = epoch;
    for (u32 i = 0; i < 2 && !first_in_place.kind; i++)
      if (are_promised_apart(uses->reads[i], epoch))
        first_in_place = broken_promise(RESTRICT_IN_PLACE, object, at, uses->reads[i], epoch);
  }
}

Fault restrict_warning(void) { return first_in_place; }
