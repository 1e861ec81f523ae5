// Checks each access, and turns its tagged pointer into a real one.

#include "runtime.h"

typedef struct {
  u32 use, site, feature, alignment;
  u32 wrap, overflow; // the sites at which the index wrapped legally, or overflowed
  u64 bits;           // what a plain store writes
  const u8 *source;   // what a copy writes
} Access;

// Gives an array or struct of the running thread a tag, for as long as its frame lives.
u64 irsift_local(u8 *base, u32 size, u32 site) {
  Fiber *self = run.fiber;
  if (unlikely(self->local_count == MAX_LOCALS))
    stop(fault_here(TOO_MUCH_STACK, site));
  self->locals[self->local_count] = (Local){memset(base, 0, size), size, site};
  return pointer_to(FIRST_LOCAL + self->local_count++);
}

// Only functions that could not be inlined, such as recursive ones, have frames.
u32 irsift_enter(u32 site) {
  if (unlikely((u8 *)__builtin_frame_address(0) < run.fiber->stack + irsift_stack_bytes / 2))
    stop(fault_here(TOO_MUCH_STACK, site));
  return run.fiber->local_count;
}

void irsift_leave(u32 local_count) { run.fiber->local_count = local_count; }

static const Local *local_of(u64 id) {
  return id - FIRST_LOCAL < run.fiber->local_count ? &run.fiber->locals[id - FIRST_LOCAL] : 0;
}

const u8 *peek(u64 pointer, u64 size) {
  u64 id = pointer >> ID_SHIFT, offset = offset_of(pointer);
  const Local *local = local_of(id);
  if (local)
    return fits(offset, size, local->size) ? local->base + offset : 0;
  return fits(offset, size, objects[id].size) ? objects[id].base + offset : 0;
}

// Takes the accesses that are not plainly within an object: locals, and bugs.
static __attribute__((noinline)) u8 *local_or_fault(u64 pointer, u64 size, u32 alignment, u32 site,
                                                    u32 wrap, u32 overflow) {
  u64 id = pointer >> ID_SHIFT;
  u8 *address = (u8 *)peek(pointer, size);
  if (likely(address && pointer % alignment == 0 && !overflow))
    return address;
  Fault fault = fault_here(OUT_OF_BOUNDS, site);
  describe_access(&fault, pointer, alignment, wrap, overflow, objects[id].size, local_of(id));
  stop(fault);
}

// Makes up the content of a granule that nothing has written.
static COLD void materialise(const Object *object, u64 offset, u32 site) {
  const Argument *argument = object->argument;
  u8 *granule = object->base + offset;
  if (argument && argument->content_bytes) {
    for (u64 i = 0; i < irsift_granule; i++)
      granule[i] = ((const u8 *)(argument + 1))[(offset + i) % argument->content_bytes];
  } else if (argument && run.grid.sampled) {
    memset(granule, 0, irsift_granule); // a block that is not run might have written it
  } else {
    Fault origin = fault_here(UNINITIALIZED_READ, site);
    origin.object = object - objects, origin.offset = offset, origin.object_size = object->size;
    memset(granule, (u8)garbage(origin), irsift_granule);
  }
}

HOT bool may_conflict(Epoch earlier, const Object *object) {
  return earlier >= object->settled && thread_of(earlier ^ run.epoch) != 0;
}

// A cell keeps two readers. If a later write races with any, it almost always
// races with the first that is still unordered or with the latest.
HOT void track_read(const Object *object, u64 offset, u32 site) {
  Cell *cell = &object->shadow[offset / irsift_granule];
  Epoch access = run.epoch | site;
  if (cell->write < object->born) {
    if (unlikely(object->lazy))
      materialise(object, offset, site);
  } else if (unlikely(may_conflict(cell->write, object))) {
    conflict(cell->write, access, object, offset, false);
  }
  if (site & (ATOMIC | VOLATILE) && cell->write >= object->born)
    acquire(cell->write);
  if (may_conflict(cell->reads[0], object))
    cell->reads[1] = access;
  else
    cell->reads[0] = access;
}

static bool is_nan(u64 bits, u32 size) {
  return size == 4 ? bits << 33 > 0x7f800000ull << 33 : bits << 1 > 0x7ffull << 53;
}

// Tells whether a store leaves memory as it is. A GPU computes one NaN where this
// CPU computes many, so two NaNs are the same value.
static COLD bool stores_the_same(const u8 *memory, u32 size, u64 bits, bool floats) {
  u64 old = 0;
  memcpy(&old, memory, size);
  return old == bits || (floats && is_nan(old, size) && is_nan(bits, size));
}

static COLD void check_write(const Object *object, u64 offset, Epoch access, bool unchanged) {
  const Cell *cell = &object->shadow[offset / irsift_granule];
  // Against a reader alone, writing what is there by chance proves no good intent.
  bool same_value = unchanged && cell->write >= object->born;
  const Epoch earlier[] = {cell->write, cell->reads[0], cell->reads[1]};
  for (u32 i = 0; i < 3; i++)
    if (may_conflict(earlier[i], object))
      conflict(earlier[i], access, object, offset, same_value);
}

// Tracks one granule, which is done bytes into the access.
HOT void track_write(Object *object, u64 start, u64 size, u64 done, Access a) {
  Cell *cell = &object->shadow[(start + done) / irsift_granule];
  Epoch access = run.epoch | a.site;
  if (unlikely(may_conflict(cell->write, object) || may_conflict(cell->reads[0], object) ||
               may_conflict(cell->reads[1], object))) {
    const u8 *memory = object->base + start;
    bool unchanged =
        a.use & COPIES ? a.source && !memcmp(a.source + done, memory + done, irsift_granule)
                       : !(a.use & READS) && stores_the_same(memory, size, a.bits, a.use & FLOATS);
    check_write(object, start + done, access, unchanged);
  }
  cell->write = access;
}

static COLD void trace(u64 pointer, u64 size, u32 use, u32 site) {
  Object *object = &objects[pointer >> ID_SHIFT];
  u64 offset = offset_of(pointer);
  run.trace = (run.trace ^ pointer ^ (u64)site << 28) * 0x9e3779b97f4a7c15u + 1;
  object->extent = MAX(object->extent, offset + size);
  for (u64 at = offset; use & WRITES && object->tracked && at < offset + size; at += irsift_granule)
    if (object->shadow[at / irsift_granule].write < object->born)
      note_output(object, at);
}

// Sees the accesses of the warps that give feedback, and while tracing, of all.
static __attribute__((noinline)) void watch(u64 pointer, u64 size, u32 use, u32 site, u32 feature) {
  note_access(feature, pointer, size);
  if (unlikely(run.tracing))
    trace(pointer, size, use, site);
}

// The reads of this object have left no trace so far, so the case starts again.
static COLD void start_tracking(Object *object, u64 pointer, u32 site) {
  if (space_of(object - objects) == CONSTANT) {
    Fault fault = fault_here(OUT_OF_BOUNDS, site);
    describe_access(&fault, pointer, 1, 0, 0, object->size, 0);
    stop(fault);
  }
  object->written_before = run.restart = true;
  stop((Fault){.kind = NO_FAULT});
}

// size is below 2^47.
HOT u8 *check(u64 pointer, u64 size, Access a) {
  if (a.site & (ATOMIC | VOLATILE) && a.use & READS)
    poll();
  Object *object = &objects[pointer >> ID_SHIFT];
  u64 offset = offset_of(pointer);
  if (unlikely(offset + size > object->size || pointer % a.alignment || a.overflow))
    return local_or_fault(pointer, size, a.alignment, a.site, a.wrap, a.overflow);
  if (unlikely(run.sampling))
    watch(pointer, size, a.use, a.site, a.feature);
  if (object->tracked) {
    for (u64 done = 0; done < size; done += irsift_granule) {
      if (a.use & READS)
        track_read(object, offset + done, a.site);
      if (a.use & WRITES)
        track_write(object, offset, size, done, a);
    }
  } else if (a.use & WRITES) {
    start_tracking(object, pointer, a.site);
  }
  return object->base + offset;
}

// For loads, stores of up to 8 bytes, and atomics.
u8 *irsift_access(u64 pointer, u32 size, u32 alignment, u32 use, u32 site, u32 feature, u32 wrap,
                  u32 overflow, u64 bits) {
  return check(pointer, size, (Access){use, site, feature, alignment, wrap, overflow, bits, 0});
}

// For either side of memcpy, and for memset. source is the real address of what is written, if
// known.
u8 *irsift_access_range(u64 pointer, u64 size, u32 alignment, u32 use, u32 site, u32 feature,
                        u32 wrap, u32 overflow, const u8 *source) {
  if (size == 0)
    return (u8 *)objects; // any valid address
  if (size > 64 && peek(pointer, size))
    add_work(size / irsift_granule);
  return check(pointer, MIN(size, pointer_to(0) - 1),
               (Access){use | COPIES, site, feature, alignment, wrap, overflow, 0, source});
}

u32 irsift_space(u64 pointer) { return space_of(pointer >> ID_SHIFT); }
