// Finds out whether a value that nothing defined matters.
//
// Unwritten memory and absent lanes read as zero. If a case read any, it runs
// again with other garbage in their place. Only if that changes an output, or
// which memory is accessed, is there a bug; so a value that is loaded and then
// dropped, masked or overwritten is never reported.

#include <stdlib.h>

#include "runtime.h"

enum { MAX_ORIGINS = 32, EVERY_SITE = 0 };

// Repeated, these are NaN and -1, a huge positive, and a huge negative, in every type.
static const u8 patterns[] = {0xff, 0x7b, 0xfb};

static Fault origins[MAX_ORIGINS]; // the first read at each site
static u32 origin_count, poisoned_site;
static u8 poison;

static struct {
  const Object *object;
  u64 offset;
} *outputs;
static size_t output_count, output_room;

void begin_garbage(void) {
  output_count = 0;
  if (!poison)
    origin_count = 0;
}

bool garbage_was_read(void) { return origin_count > 0; }

u64 garbage(Fault origin) {
  u32 site = origin.actor.site, known = 0;
  while (known < origin_count && origins[known].actor.site != site)
    known++;
  if (known == origin_count && known < MAX_ORIGINS && !poison)
    origins[origin_count++] = origin;
  return poisoned_site == EVERY_SITE || poisoned_site == site ? poison * 0x0101010101010101u : 0;
}

// Remembers the first write to a granule, since huge buffers cannot be scanned.
void note_output(Object *object, u64 offset) {
  object->changed = true;
  if (!object->argument && object->lazy)
    return; // shared memory
  if (output_count == output_room &&
      !(outputs = realloc(outputs, (output_room = 2 * output_room + 1024) * sizeof *outputs)))
    abort();
  outputs[output_count].object = object;
  outputs[output_count++].offset = offset;
}

typedef struct {
  u64 accesses, outputs;
} Behaviour;

static Behaviour observe(const Launch *launch, u8 pattern, u32 site) {
  poison = pattern, poisoned_site = site;
  run_once(launch);
  poison = 0, poisoned_site = EVERY_SITE;
  Behaviour seen = {run.trace + run.fault.kind + run.fault.offset, 0};
  // Outputs that a fault cut short may hold garbage that was going to be overwritten.
  for (size_t i = 0; i < output_count && !run.fault.kind; i++) {
    const Object *object = outputs[i].object;
    const Argument *argument = object->argument;
    for (u64 at = outputs[i].offset; at < outputs[i].offset + irsift_granule; at++)
      if (!argument || !argument->padding ||
          !(argument->padding >> at % argument->element_size & 1))
        seen.outputs = (seen.outputs ^ object->base[at]) * 0x100000001b3u + 1;
  }
  return seen;
}

static bool differ(Behaviour a, Behaviour b) {
  return a.accesses != b.accesses || a.outputs != b.outputs;
}

// Replaces the run's fault, which garbage may have caused, if the garbage matters.
void check_garbage(const Launch *launch, bool thorough) {
  Run original = run;
  run.tracing = true, run.printing = false;
  Behaviour clean = observe(launch, 0, EVERY_SITE);
  for (u32 i = 0; i < (thorough ? sizeof patterns : 1); i++) {
    u8 pattern = patterns[(launch->schedule / 64 + i) % sizeof patterns];
    Behaviour poisoned = observe(launch, pattern, EVERY_SITE);
    if (!differ(clean, poisoned))
      continue;
    u32 guilty = 0;
    while (guilty < origin_count &&
           !differ(clean, observe(launch, pattern, origins[guilty].actor.site)))
      guilty++;
    u32 flags = original.fault.kind == NO_FAULT ? RAN_TO_END : 0;
    if (clean.accesses == poisoned.accesses)
      flags |= ONLY_OUTPUTS_CHANGED;
    original.fault = origins[guilty % origin_count]; // the first, if it takes several together
    original.fault.cause = flags;
    break;
  }
  run.fault = original.fault, run.warning = original.warning;
  run.tracing = original.tracing;
}
