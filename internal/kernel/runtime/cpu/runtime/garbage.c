// Finds out whether a value that nothing defined matters.
//
// Unwritten memory and absent lanes read as zero. If a case read any, it runs
// again with other garbage in their place. Only if that changes an output, or
// which memory is accessed, is there a bug; so a value that is loaded and then
// dropped, masked or overwritten is never reported.
//
// Local variables start as zero too, but their reads are not seen. So some cases of a kernel that
// may read one are run again in that way, whether they did or not.

#include "runtime.h"

extern const u32 irsift_unset_count;  // the declarations of such locals are the first sites
extern const u32 irsift_synchronises; // whether it has fences, or accesses that are ordered

enum { MAX_ORIGINS = 32, EVERY_SITE = 0 };

// Repeated, these are NaN and -1, a huge positive, and a huge negative, in every type.
static const u8 patterns[] = {0xff, 0x7b, 0xfb};

static Fault origins[MAX_ORIGINS]; // the first read at each site
static u32 origin_count, poisoned_site;
static u8 poison;

void begin_garbage(void) {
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

// Returns a bit for each byte of a granule that was written before the launch.
static u32 initialised_bytes(const Object *object, u64 offset) {
  if (!HOSTED || !object->buffer)
    return 0;
  return object->buffer->initialised[offset / 64] >> offset % 64 & ((1u << object->granule) - 1);
}

// Makes up the content of a granule that the launch has not written. It returns true if it need
// not, since all of that was written earlier.
COLD bool read_undefined(const Object *object, u64 offset, u32 site) {
  u32 kept = initialised_bytes(object, offset);
  if (kept == (1u << object->granule) - 1)
    return true;
  u8 fill = 0;
  // A block that is not run could only write this first by racing, since blocks have no order.
  // But one that synchronises could still overwrite all that the garbage leads to.
  if (!(object->argument || object->buffer) || !run.grid.sampled || !irsift_synchronises) {
    Fault origin = fault_here(UNINITIALIZED_READ, site);
    origin.object = id_of(object);
    origin.offset = offset + __builtin_ctz(~kept);
    origin.object_size = object->size;
    fill = garbage(origin);
  }
  for (u32 byte = 0; byte < object->granule; byte++)
    if (!(kept >> byte & 1))
      object->base[offset + byte] = fill;
  return false;
}

u64 describe_garbage(u32 block[3]) {
  u64 hash = 0;
  for (const Fault *origin = origins; origin < origins + origin_count; origin++) {
    hash |= 1ull << origin->actor.site % 61;
    memcpy(block, origin->actor.block, sizeof origin->actor.block);
  }
  return hash;
}

static Behaviour observe_with(const Launch *launch, u8 pattern, u32 site) {
  poison = pattern;
  poisoned_site = site;
  Behaviour seen = observe(launch);
  poison = 0;
  poisoned_site = EVERY_SITE;
  return seen;
}

static u8 pattern_for(const Launch *launch, u32 attempt) {
  return patterns[(launch->schedule / 64 + attempt) % sizeof patterns];
}

// Returns the flag that tells whether a case with this fault had run to its end.
static u32 ending_of(Fault fault) {
  return fault.kind == NO_FAULT || fault.kind == NON_FINITE ? RAN_TO_END : 0;
}

static bool differ(Behaviour a, Behaviour b) {
  return a.accesses != b.accesses || a.outputs != b.outputs;
}

// Tells whether the last run's outputs differ from those with no garbage only in having it as it
// is.
static bool is_only_copied(const Launch *launch, u8 pattern) {
  OutputFilter without_garbage = {.as_zero = pattern};
  u64 outputs = hash_outputs(without_garbage);
  observe_with(launch, 0, EVERY_SITE);
  return hash_outputs(without_garbage) == outputs;
}

// Replaces the run's fault, which garbage may have caused, if the garbage matters.
void check_garbage(const Launch *launch, bool thorough) {
  Run original = run;
  Behaviour clean = observe_with(launch, 0, EVERY_SITE);
  for (u32 i = 0; i < (thorough ? sizeof patterns : 1); i++) {
    u8 pattern = pattern_for(launch, i);
    Behaviour poisoned = observe_with(launch, pattern, EVERY_SITE);
    if (!differ(clean, poisoned))
      continue;
    bool is_copied =
        HOSTED && clean.accesses == poisoned.accesses && is_only_copied(launch, pattern);
    u32 guilty = 0;
    while (guilty < origin_count &&
           !differ(clean, observe_with(launch, pattern, origins[guilty].actor.site)))
      guilty++;
    u32 flags = ending_of(original.fault);
    if (clean.accesses == poisoned.accesses)
      flags |= ONLY_OUTPUTS_CHANGED;
    if (is_copied)
      flags |= ONLY_COPIED;
    original.fault = origins[guilty % origin_count]; // the first, if it takes several together
    original.fault.cause = flags;
    break;
  }
  run.fault = original.fault;
  run.warning = original.warning;
}

static u64 local_garbage;
static u32 last_poisoned_local;

// Returns the bytes that the local declared at a site starts with.
ALWAYS_INLINE u64 irsift_unset(u32 site) { return site <= last_poisoned_local ? local_garbage : 0; }

bool has_unset_locals(void) { return irsift_unset_count > 0; }

// Lanes with no work often compute on unset locals, and look up tables with the results. So which
// memory they access is no proof of a bug: it takes another output, or another fault.
typedef struct {
  u64 outputs;
  Fault fault;
} Effect;

static Effect effect_with(const Launch *launch, u8 pattern, u32 last_site) {
  local_garbage = pattern * 0x0101010101010101u;
  last_poisoned_local = last_site;
  u64 outputs = observe(launch).outputs;
  last_poisoned_local = 0;
  return (Effect){outputs, run.fault};
}

static bool faults_differ(Fault a, Fault b) {
  return a.kind != b.kind || (a.kind && (a.actor.site != b.actor.site || a.offset != b.offset));
}

static bool effects_differ(Effect clean, Effect poisoned) {
  // An overflow in such a lane's index does no more harm than its other arithmetic.
  if (is_undecided(poisoned.fault.kind) ||
      (poisoned.fault.kind == INTEGER_OVERFLOW && !clean.fault.kind))
    return false;
  // Threads race if an unset index is zero for all. But harmless garbage can also move a race, or
  // hide it by making the values equal.
  if (clean.fault.kind == DATA_RACE)
    return poisoned.fault.kind == OUT_OF_BOUNDS;
  return clean.outputs != poisoned.outputs || faults_differ(clean.fault, poisoned.fault);
}

// Bisects for the local whose garbage, with that of those before it, changes the effect.
static u32 find_guilty_local(const Launch *launch, u8 pattern, Effect clean) {
  u32 harmless = 0, harmful = irsift_unset_count;
  while (harmful - harmless > 1) {
    u32 middle = (harmless + harmful) / 2;
    if (effects_differ(clean, effect_with(launch, pattern, middle)))
      harmful = middle;
    else
      harmless = middle;
  }
  return harmful;
}

// Replaces the run's fault, which an unset local may have caused, if one matters. This is paid for
// by kernels that read none, so each case gets only one of the patterns.
void check_unset_locals(const Launch *launch) {
  Fault fault = run.fault, warning = run.warning;
  u8 pattern = pattern_for(launch, 0);
  Effect clean = effect_with(launch, 0, 0);
  OutputFilter without_garbage = {.as_zero = pattern};
  u64 clean_outputs = hash_outputs(without_garbage);
  if (effects_differ(clean, effect_with(launch, pattern, irsift_unset_count))) {
    bool is_copied =
        !run.fault.kind && !fault.kind && hash_outputs(without_garbage) == clean_outputs;
    u32 site = find_guilty_local(launch, pattern, clean);
    u32 flags = ending_of(fault) | (is_copied ? ONLY_COPIED : 0);
    if (!faults_differ(clean.fault, effect_with(launch, pattern, site).fault))
      flags |= ONLY_OUTPUTS_CHANGED;
    fault = (Fault){UNINITIALIZED_READ, FIRST_LOCAL, .actor.site = site, .cause = flags,
                    .detail = site};
  }
  run.fault = fault;
  run.warning = warning;
}
