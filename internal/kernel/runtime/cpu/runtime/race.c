// Decides whether two accesses race. docs/memory-model.md has the rules.

#include "shadow.h"

// The emulated GPU of the tests can be told to let a kernel race.
#ifndef REPORTS_RACES
#define REPORTS_RACES true
#endif

enum { OBSERVED_WORDS = 1024 };

// When each resident block last made a strong read of another write to each word. This needs no
// clocks, since a kernel may rely on it without any fence. Words share entries, which can only hide
// a race.
static u32 observation_times[MAX_RESIDENT][OBSERVED_WORDS];

void forget_observations(void) { memset(observation_times, 0, sizeof observation_times); }

HOT u64 word_at(const Object *object, u64 offset) {
  return pointer_to(id_of(object)) + offset / WORD * WORD;
}

HOT u32 *observation_time(const Object *object, u64 offset) {
  u32 entry = (offset / WORD + id_of(object) * 397) % OBSERVED_WORDS;
  return &observation_times[run.block - blocks][entry];
}

// A compare-and-swap that fails is only a read.
static bool swap_fails(const Object *object, u64 offset, u64 size, const Access *access) {
  if (object->undefined && !is_written(object, offset))
    return false; // its content has yet to be made up
  return memcmp(object->base + offset, &access->bits, size) != 0;
}

static bool is_observing; // the access that is being checked

void before_strong_access(const Object *object, u64 offset, u64 size, Access *access) {
  if (access->use & SWAPS && swap_fails(object, offset, size, access))
    access->use &= ~WRITES;
  Epoch write = last_write_of(object, offset);
  is_observing = gets_value(access->use) && (irsift_synchronises ? write : is_strong(write));
  if (is_observing)
    tick(); // which tells the writes that it follows from those that follow it
}

void after_strong_access(const Object *object, u64 offset, u64 size, const Access *access) {
  (void)access;
  for (u64 at = offset; is_observing && at < offset + size; at += WORD)
    *observation_time(object, at) = run.now;
}

static bool is_ordered(Epoch earlier) {
  return is_ordered_directly(earlier) || (irsift_synchronises && happens_before(earlier));
}

// Tells whether this block, or a thread that is ordered before this one, has read a word since
// then.
static bool was_observed_since(u32 time, const Object *object, u64 offset) {
  if (*observation_time(object, offset) > MAX(time, run.block->born))
    return true;
  if (!irsift_synchronises)
    return false;
  u64 word = word_at(object, offset);
  const Location *location = find_location(word, home_of(word));
  return location && time_of(location->last_poll) > time && is_ordered(location->last_poll);
}

// A strong read orders the strong writes of its own location that led to its value, with no fence.
// That is PTX's observation order, by which the last block may reset a counter with a plain store.
static bool is_observed(Epoch earlier, const Object *object, u64 offset) {
  // The same holds for a weak write that the read was free to follow, by needs_no_acquire.
  if (earlier & IS_WRITE)
    return was_observed_since(time_of(earlier), object, offset) &&
           (is_strong(earlier) || (irsift_synchronises && is_behind_a_flag(earlier)));
  if (!is_strong(earlier))
    return false;
  // An update stands for the reads before it, such as the failed attempts of a compare-and-swap.
  Epoch write = last_write_of(object, offset);
  return write & ATOMIC && time_of(write) >= time_of(earlier) &&
         was_observed_since(time_of(earlier), object, offset);
}

// A strong access goes past the caches, so the flag that it follows needs no fence after it. The
// exception is a volatile store over a write that it has not read, as under a lock without a fence.
static bool needs_no_acquire(Epoch earlier, Epoch access) {
  bool overwrites_blindly = access & VOLATILE && access & earlier & IS_WRITE;
  return irsift_synchronises && is_strong(access) && !overwrites_blindly &&
         is_behind_a_flag(earlier);
}

// This is PTX's term for two accesses that are atomic with respect to each other.
static bool are_morally_strong(Epoch earlier, Epoch access) {
  return is_strong(earlier) && is_strong(access) &&
         (!((earlier | access) & BLOCK_SCOPE) || block_of(earlier) == run.block->position);
}

HOT bool is_only_tested(Epoch access) { return (access & TESTED) == TESTED; }

static Fault race_between(FaultKind kind, Epoch earlier, Epoch later, u64 pointer) {
  u32 id = pointer >> ID_SHIFT;
  return (Fault){.kind = kind,
                 .actor = actor_at(later),
                 .other = actor_at(earlier),
                 .object = id,
                 .offset = offset_of(pointer),
                 .object_size = objects[id].size};
}

// The location may yet turn out to be a flag, so the verdict waits for the end of the launch.
static void note_volatile_race(Epoch earlier, Epoch access, u64 pointer) {
  u64 word = pointer / WORD * WORD;
  Location *location = make_location(word, home_of(word));
  location->earlier = earlier;
  location->later = access;
  location->raced_byte = pointer % WORD;
}

void warn_of_volatile_races(void) {
  u32 count;
  const Location *locations = all_locations(&count), *first = 0;
  for (const Location *l = locations; l < locations + count; l++)
    if (l->later && !l->last_poll && (!first || time_of(l->later) < time_of(first->later)))
      first = l;
  if (first)
    run.warning = race_between(QUIET_VOLATILE_RACE, first->earlier, first->later,
                               first->word + first->raced_byte);
}

// Tells whether two morally strong accesses may meet. A location that has raced needs no more
// proof.
static bool may_meet(Epoch earlier, Epoch access, u64 word, bool same_value) {
  if (!irsift_synchronises || !((earlier | access) & VOLATILE) || same_value ||
      is_only_tested(earlier) || is_only_tested(access))
    return true;
  const Location *location = find_location(word, home_of(word));
  return location && (location->last_poll || location->later);
}

// A weak write was checked against all that came before it, and stands for those from then on.
static bool is_superseded(Epoch earlier, const Object *object, u64 offset) {
  Epoch write = last_write_of(object, offset);
  return !is_strong(write) && time_of(earlier) < time_of(write);
}

// Where a tile is smaller than its block, Triton has several threads do the same work. All of them
// load, and some store. So a store may meet an equal one, or the load that comes before it in the
// source.
static bool is_repeated_work(Epoch earlier, Epoch access, const Object *object, bool same_value) {
  if (!irsift_is_triton || block_of(earlier) != run.block->position)
    return false;
  Epoch read = access & IS_WRITE ? earlier : access, write = access & IS_WRITE ? access : earlier;
  return same_value ||
         (!is_shared(object) && !(read & IS_WRITE) && (read & SITE_MASK) < (write & SITE_MASK));
}

// The tests that need no clocks come first.
void conflict(Epoch earlier, Epoch access, const Object *object, u64 offset, bool same_value) {
  bool is_morally_strong = are_morally_strong(earlier, access);
  if (!REPORTS_RACES || is_repeated_work(earlier, access, object, same_value) ||
      (is_morally_strong && may_meet(earlier, access, word_at(object, offset), same_value)))
    return;
  if (is_superseded(earlier, object, offset) || is_observed(earlier, object, offset) ||
      (irsift_synchronises && happens_before(earlier)) || needs_no_acquire(earlier, access))
    return;
  u64 pointer = pointer_to(id_of(object)) + offset;
  if (is_morally_strong) {
    note_volatile_race(earlier, access, pointer);
  } else if (!same_value) {
    stop(race_between(DATA_RACE, earlier, access, pointer));
  } else if (!run.warning.kind) {
    run.warning = race_between(SAME_VALUE_RACE, earlier, access, pointer);
  }
}
