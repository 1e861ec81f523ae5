// Checks each access, and turns its tagged pointer into a real one.

#include "runtime.h"

// How an access uses memory. Its site carries the flags of an Epoch.
enum { READS = 1, WRITES = 2, FLOATS = 4 };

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

HOT bool fits(u64 offset, u64 size, u64 limit) { return offset < limit && size <= limit - offset; }

const u8 *peek(u64 pointer, u64 size) {
  u64 id = pointer >> ID_SHIFT, offset = pointer - pointer_to(id);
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
  const Local *local = local_of(id);
  bool misaligned = pointer % alignment && peek(pointer, 1);
  Fault fault = fault_here(overflow     ? INTEGER_OVERFLOW
                           : misaligned ? MISALIGNED
                                        : OUT_OF_BOUNDS,
                           site);
  fault.object = id, fault.offset = pointer - pointer_to(id);
  fault.object_size = local ? local->size : objects[id].size;
  fault.cause = overflow ? overflow : wrap;
  fault.detail = local ? local->site : 0;
  stop(fault);
}

// Makes up the content of a granule that nothing has written.
static COLD void materialise(const Object *object, u64 offset, u32 site) {
  const Argument *argument = object->argument;
  u8 *granule = object->base + offset;
  if (argument && argument->content_bytes) {
    for (u64 i = 0; i < irsift_granule; i++)
      granule[i] = ((const u8 *)(argument + 1))[(offset + i) % argument->content_bytes];
  } else if (argument && run.sampled) {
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
    if (unlikely(object->hollow))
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

static COLD void check_write(const Object *object, u64 offset, Epoch access, bool unchanged) {
  const Cell *cell = &object->shadow[offset / irsift_granule];
  // Against a reader alone, writing what is there by chance proves no good intent.
  bool same_value = unchanged && cell->write >= object->born;
  const Epoch earlier[] = {cell->write, cell->reads[0], cell->reads[1]};
  for (u32 i = 0; i < 3; i++)
    if (may_conflict(earlier[i], object))
      conflict(earlier[i], access, object, offset, same_value);
}

// value is what will be stored, if that is known.
HOT void track_write(Object *object, u64 offset, u32 site, const u8 *value) {
  Cell *cell = &object->shadow[offset / irsift_granule];
  Epoch access = run.epoch | site;
  if (unlikely(may_conflict(cell->write, object) | may_conflict(cell->reads[0], object) |
               may_conflict(cell->reads[1], object)))
    check_write(object, offset, access,
                value && !memcmp(value, object->base + offset, irsift_granule));
  if (unlikely(run.tracing) && cell->write < object->born)
    note_output(object, offset);
  cell->write = access;
}

static COLD void trace(Object *object, u64 pointer, u64 end, u32 site) {
  run.trace = (run.trace ^ pointer ^ (u64)site << 28) * 0x9e3779b97f4a7c15u + 1;
  object->extent = MAX(object->extent, end);
}

// The reads of this object have left no trace so far, so the case starts again.
static COLD void start_tracking(Object *object, u64 pointer, u32 site) {
  if (irsift_space(pointer) == CONSTANT) {
    Fault fault = fault_here(OUT_OF_BOUNDS, site);
    fault.object = object - objects, fault.offset = pointer - pointer_to(fault.object);
    fault.object_size = object->size;
    stop(fault);
  }
  object->written_before = run.restart = true;
  stop((Fault){.kind = NO_FAULT});
}

typedef struct {
  u32 use, site, feature, alignment;
  u32 wrap, overflow; // the sites at which the index wrapped legally, or overflowed
} Access;

HOT u8 *check(u64 pointer, u64 size, Access a, const u8 *value) {
  if (a.site & (ATOMIC | VOLATILE) && a.use & READS)
    poll();
  Object *object = &objects[pointer >> ID_SHIFT];
  u64 offset = pointer - pointer_to(pointer >> ID_SHIFT);
  if (unlikely(!fits(offset, size, object->size) || pointer % a.alignment || a.overflow))
    return local_or_fault(pointer, size, a.alignment, a.site, a.wrap, a.overflow);
  if (unlikely(run.sampling))
    note_access(a.feature, pointer, size);
  if (unlikely(run.tracing))
    trace(object, pointer, offset + size, a.site);
  if (object->tracked) {
    for (u64 done = 0; done < size; done += irsift_granule) {
      if (a.use & READS)
        track_read(object, offset + done, a.site);
      if (a.use & WRITES)
        track_write(object, offset + done, a.site, value ? value + done : 0);
    }
  } else if (a.use & WRITES) {
    start_tracking(object, pointer, a.site);
  }
  return object->base + offset;
}

HOT bool is_nan(const u8 *bytes, u32 size) {
  float single;
  double wide;
  return size == 4 ? (memcpy(&single, bytes, 4), single != single)
                   : (memcpy(&wide, bytes, 8), wide != wide);
}

// For loads, stores of up to 8 bytes, and atomics.
u8 *irsift_access(u64 pointer, u32 size, u32 alignment, u32 use, u32 site, u32 feature, u32 wrap,
                  u32 overflow, u64 bits) {
  const u8 *value = use & READS || size > sizeof bits ? 0 : (const u8 *)&bits, *old;
  // A GPU computes one NaN where this CPU computes many, so two NaNs are the same value.
  if (use & FLOATS && unlikely(is_nan(value, size)) && (old = peek(pointer, size)) &&
      is_nan(old, size))
    value = old;
  return check(pointer, size, (Access){use, site, feature, alignment, wrap, overflow}, value);
}

// For either side of memcpy, and for memset. value is the real source of a copy.
u8 *irsift_access_range(u64 pointer, u64 size, u32 alignment, u32 use, u32 site, u32 feature,
                        u32 wrap, u32 overflow, const u8 *value) {
  if (size == 0)
    return (u8 *)objects; // any valid address
  if (size > 64 && peek(pointer, size))
    add_work(size / irsift_granule);
  return check(pointer, size, (Access){use, site, feature, alignment, wrap, overflow}, value);
}

// Returns the Space of a pointer, or 4 for a local.
u32 irsift_space(u64 pointer) {
  u64 id = pointer >> ID_SHIFT;
  if (id - 1 >= irsift_variable_count)
    return id >= FIRST_LOCAL ? 4 : GLOBAL;
  return irsift_variables[id - 1].space == DYNAMIC_SHARED ? SHARED : irsift_variables[id - 1].space;
}
