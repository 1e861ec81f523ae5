// Sums up what a case did, so that two runs of it can be compared.

#include <stdlib.h>

#include "shadow.h"

// The first write to each granule of global memory, since huge buffers cannot be scanned.
static Written *written;
static size_t written_count, written_room;

static u64 accesses;

void begin_trace(void) {
  written_count = 0;
  accesses = 0;
}

static void note_written(const Object *object, u64 offset) {
  if (written_count == written_room) {
    written_room = 2 * written_room + 1024;
    written = realloc(written, written_room * sizeof *written);
    if (!written)
      abort();
  }
  written[written_count++] = (Written){object, offset};
}

COLD void trace_access(u64 pointer, u64 size, u32 use, u32 site) {
  Object *object = &objects[pointer >> ID_SHIFT];
  u64 offset = offset_of(pointer);
  accesses = (accesses ^ pointer ^ (u64)site << 28) * 0x9e3779b97f4a7c15u + 1;
  object->extent = MAX(object->extent, offset + size);
  if (use & WRITES && !(use & SWAPS))
    trace_write(object, offset, size);
}

COLD void trace_write(Object *object, u64 offset, u64 size) {
  if (space_of(id_of(object)) == CONSTANT)
    return;
  object->changed = true;
  if (space_of(id_of(object)) == SHARED)
    return;
  prepare_access(object, offset, size, WRITES);
  for (u64 at = offset; at < offset + size; at += object->granule)
    if (!last_write_of(object, at))
      note_written(object, at);
}

const Written *written_granules(size_t *count) {
  *count = written_count;
  return written;
}

static bool is_padding(const Object *object, u64 offset) {
  const Argument *argument = object->argument;
  return argument && argument->padding && argument->padding >> offset % argument->element_size & 1;
}

u64 hash_outputs(OutputFilter filter) {
  u64 sum = 0; // which does not depend on the order of the writes
  for (const Written *w = written; w < written + written_count; w++) {
    const Object *object = w->object;
    if ((filter.only && object != filter.only) ||
        (filter.skips_atomics && last_write_of(object, w->offset) & ATOMIC))
      continue;
    for (u64 at = w->offset; at < w->offset + object->granule; at++) {
      u8 byte = object->base[at] == filter.as_zero ? 0 : object->base[at];
      u64 hash = ((u64)id_of(object) << ID_SHIFT | at << 8 | byte) * 0x9e3779b97f4a7c15u;
      sum += is_padding(object, at) ? 0 : (hash ^ hash >> 29) * 0xbf58476d1ce4e5b9u;
    }
  }
  return sum;
}

Behaviour observe(const Launch *launch) {
  bool was_tracing = run.tracing, was_printing = run.printing;
  run.tracing = true;
  run.printing = false;
  run_once(launch);
  run.tracing = was_tracing;
  run.printing = was_printing;
  // Outputs that a fault cut short may hold garbage that was going to be overwritten.
  return (Behaviour){.accesses = accesses + run.fault.kind + run.fault.offset,
                     .outputs = run.fault.kind ? 0 : hash_outputs((OutputFilter){0})};
}
