// Checks each access, and turns its tagged pointer into a real one.

#include "shadow.h"

// Gives an array or struct of the running thread a tag, for as long as its frame lives.
u64 irsift_local(u8 *base, u32 size, u32 site) {
  Fiber *self = run.fiber;
  if (unlikely(self->local_count == irsift_most_locals))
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

HOT const Local *local_of(u64 id) {
  return id - FIRST_LOCAL < run.fiber->local_count ? &run.fiber->locals[id - FIRST_LOCAL] : 0;
}

const u8 *peek(u64 pointer, u64 size) {
  pointer = resolved(pointer);
  u64 id = pointer >> ID_SHIFT, offset = offset_of(pointer);
  const Local *local = local_of(id);
  if (local)
    return fits(offset, size, local->size) ? local->base + offset : 0;
  return fits(offset, size, objects[id].size) ? objects[id].base + offset : 0;
}

static COLD _Noreturn void stop_at_access(u64 pointer, u32 alignment, u32 site, u32 wrap,
                                          u32 overflow) {
  u64 id = pointer >> ID_SHIFT;
  Fault fault = fault_here(OUT_OF_BOUNDS, site);
  describe_access(&fault, pointer, alignment, wrap, overflow, objects[id].size, local_of(id));
  stop(fault);
}

// Takes the accesses that are not plainly within an object: locals, and bugs.
static NOINLINE u8 *local_or_fault(u64 pointer, u64 size, u32 alignment, u32 site, u32 wrap,
                                   u32 overflow) {
  const Local *local = local_of(pointer >> ID_SHIFT);
  u64 offset = offset_of(pointer);
  if (likely(local && fits(offset, size, local->size) && !(pointer & (alignment - 1)) && !overflow))
    return local->base + offset;
  stop_at_access(pointer, alignment, site, wrap, overflow);
}

// Sees the accesses of the warps that give feedback, and while tracing, of all.
static NOINLINE void watch(u64 pointer, u64 size, u32 use, u32 site, u32 feature) {
  if (feature) // which the rows of matrices and of bulk copies lack
    note_access(feature, pointer, size);
  if (unlikely(run.tracing))
    trace_access(pointer, size, use, site);
}

NOINLINE void check_in_full(u64 pointer, u64 size, Access *a) {
  Object *object = &objects[pointer >> ID_SHIFT];
  u64 offset = offset_of(pointer);
  if (unlikely(a->wrap) && wrap_is_a_bug(a->wrap, object->size, size))
    stop_at_access(pointer, a->alignment, a->site, 0, a->wrap);
  if (a->use & WRITES && !object->traced && space_of(id_of(object)) == CONSTANT)
    stop_at_access(pointer, 1, a->site, 0, 0);
  if (size != object->fast_size || offset & (size - 1))
    prepare_access(object, offset, size, a->use);
  if (object->restricted)
    check_restrict(object, offset, size, a);
  if (!object->traced)
    return;
  if (!is_strong(a->site) || run.ignores_atomics) {
    track_access(object, offset, size, a);
    return;
  }
  before_strong_access(object, offset, size, a);
  if (run.tracing && a->use & SWAPS && a->use & WRITES)
    trace_write(object, offset, size);
  track_access(object, offset, size, a);
  after_strong_access(object, offset, size, a);
}

// Tells whether an access within its object has been dealt with at little cost.
HOT bool check_quickly(const Object *object, u64 offset, u64 size, Access a) {
  if (is_strong(a.site)) // only an update whose result is unused observes nothing
    return a.use == (READS | WRITES) && size == object->fast_size &&
           try_to_update(object, offset / size, run.epoch | a.site);
  if (!(a.use & WRITES) && object->reads_are_free)
    return true;
  if (a.alignment < size || size != object->fast_size)
    return false;
  return a.use & WRITES ? try_to_write(object, offset / size, run.epoch | a.site)
                        : try_to_read(object, offset / size, run.epoch | a.site);
}

HOT u8 *check_now(u64 pointer, u64 size, Access a) {
  Object *object = &objects[pointer >> ID_SHIFT];
  u64 offset = offset_of(pointer);
  if (unlikely(offset + size > object->size || pointer & (a.alignment - 1) || a.overflow))
    return local_or_fault(pointer, size, a.alignment, a.site, a.wrap, a.overflow);
  if (unlikely(run.sampling))
    watch(pointer, size, a.use, a.site, a.feature);
  if (irsift_has_copies && is_shared(object)) {
    Access copy = a;
    u8 *instead = check_copies(object, offset, size, &copy);
    if (unlikely(instead))
      return instead;
  }
  if (unlikely(!check_quickly(object, offset, size, a))) {
    Access copy = a; // so that the common path need not put it in memory
    check_in_full(pointer, size, &copy);
  }
  return object->base + offset;
}

static NOINLINE u8 *check_in_cluster(u64 pointer, u64 size, Access a) {
  visit_block(owner_of(&pointer, a.site));
  u8 *memory = check_now(pointer, size, a);
  visit_block(run.block);
  return memory;
}

// size is below 2^47.
HOT u8 *check(u64 pointer, u64 size, Access a) {
  pointer = resolved(pointer);
  if (is_strong(a.site))
    yield_at_strong_access(pointer, a.use, a.site);
  if (irsift_uses_clusters && offset_of(pointer) >> RANK_SHIFT &&
      is_shared(&objects[pointer >> ID_SHIFT]))
    return check_in_cluster(pointer, size, a);
  return check_now(pointer, size, a);
}

NOINLINE u8 *access_as(u32 thread, u64 pointer, u32 size, Access access) {
  if (run.vectorised)
    return access_as_lane(thread % WARP, pointer, size, &access);
  u32 own = thread_of(run.epoch);
  run.epoch = epoch_of(run.now, thread);
  u8 *memory = check(pointer, size, access);
  run.epoch = epoch_of(run.now, own);
  return memory;
}

void repeat_access(u64 pointer, u32 size, Access *access) {
  Object *object = &objects[pointer >> ID_SHIFT];
  if (run.vectorised)
    note_repeated_write(object);
  access->alignment = size;
  if (!check_quickly(object, offset_of(pointer), size, *access))
    check_in_full(pointer, size, access);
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
  if (size > LONG_COPY && peek(pointer, size))
    add_work(size / irsift_granule);
  return check(pointer, MIN(size, pointer_to(0) - 1),
               (Access){use | COPIES, site, feature, alignment, wrap, overflow, 0, source});
}

ALWAYS_INLINE u32 irsift_space(u64 pointer) { return space_of(pointer >> ID_SHIFT); }
