// Follows the release and acquire patterns of the PTX memory model, with vector clocks.
//
// A release leaves a clock at the location that is written, and an acquire takes the clock of the
// location that was read. One key of a clock can stand for a thread, a warp or a block, so all that
// a block did before a barrier takes one entry.
//
// Each half of a pattern may be a fence, apart from its access. PTX wants both in one thread, but
// real code often has a barrier between them. So barriers pass on unfinished patterns too.

#include "runtime.h"

// A device has one GPU, so the scope of the system is that of the device.
typedef enum { BLOCK_WIDE, DEVICE_WIDE, SCOPES } Scope;

// A View is what a thread knows of the accesses of others.
typedef struct {
  Clock known;            // what happens before it
  Clock observed[SCOPES]; // what its reads have found, which a fence of that scope would acquire
  Clock fenced[SCOPES];   // what its fences have covered, which its strong writes will release
} View;

// A Reading is what a thread has found at the location that it last read.
typedef struct {
  u64 pointer;
  Clock found[SCOPES];
} Reading;

typedef struct {
  View threads[MAX_BLOCK], barriers[BARRIERS];
  Reading last_reads[MAX_BLOCK];
  bool are_pooled; // all the threads have the same view
} Views;

static Views resident_views[MAX_RESIDENT];

HOT Views *block_views(void) { return &resident_views[run.block - blocks]; }
HOT View *own_view(void) { return &block_views()->threads[thread_of(run.epoch)]; }

// Threads are numbered through the whole launch. A group has the key of its first, and its size.
HOT u32 launch_thread(u32 block, u32 thread) { return block * run.grid.padded_block_size + thread; }
HOT u32 thread_key(u32 block, u32 thread) { return launch_thread(block, thread) << 2; }
HOT u32 warp_key(u32 block, u32 warp) { return thread_key(block, warp * WARP) | 1; }
HOT u32 block_key(u32 block) { return thread_key(block, 0) | 2; }

void begin_causality(void) {
  forget_clocks();
  forget_locations();
}

void clear_views(const Block *block) {
  Views *views = &resident_views[block - blocks];
  memset(views->threads, 0, run.grid.padded_block_size * sizeof(View));
  memset(views->last_reads, 0, run.grid.block_size * sizeof(Reading));
  if (irsift_names_barriers)
    memset(views->barriers, 0, sizeof views->barriers);
  views->are_pooled = true;
}

static void keep_views(View *views, u32 count) {
  for (View *view = views; view < views + count; view++) {
    keep(&view->known);
    for (Scope scope = 0; scope < SCOPES; scope++) {
      keep(&view->observed[scope]);
      keep(&view->fenced[scope]);
    }
  }
}

// It may be called only while no clock is held in a local variable.
static void collect_clocks(void) {
  if (!begin_collecting())
    return;
  for (u32 slot = 0; slot < MAX_RESIDENT; slot++) {
    if (!blocks[slot].running)
      continue;
    keep_views(resident_views[slot].threads, run.grid.padded_block_size);
    keep_views(resident_views[slot].barriers, BARRIERS);
    if (irsift_has_mbarriers)
      keep_mbarrier_clocks(&blocks[slot]);
    for (u32 thread = 0; thread < run.grid.block_size; thread++)
      for (Scope scope = 0; scope < SCOPES; scope++)
        keep(&resident_views[slot].last_reads[thread].found[scope]);
  }
  if (irsift_uses_clusters)
    keep_cluster_clocks();
  u32 count;
  Location *locations = all_locations(&count);
  for (u32 i = 0; i < count; i++)
    keep(&locations[i].released);
  end_collecting();
}

static bool includes(const Clock *clock, Epoch access) {
  if (*clock == EMPTY_CLOCK)
    return false;
  u32 block = block_of(access), thread = thread_of(access);
  Question question = {
      {block_key(block), thread_key(block, thread), warp_key(block, thread / WARP)},
      time_of(access)};
  Answer answer;
  while ((answer = ask_clock(*clock, &question)) == COLLECT_FIRST)
    collect_clocks();
  return answer == YES;
}

bool happens_before(Epoch earlier) { return includes(&own_view()->known, earlier); }

bool is_behind_a_flag(Epoch earlier) {
  const View *view = own_view();
  return includes(&view->observed[DEVICE_WIDE], earlier) ||
         includes(&view->observed[BLOCK_WIDE], earlier);
}

// Returns all that is before the running thread, with its own accesses so far.
static Clock own_past(void) {
  const Block *block = run.block;
  u32 thread = thread_of(run.epoch), warp = thread / WARP;
  const WarpTimes *times = &block->warp_times[warp];
  Clock past = clock_of(thread_key(block->position, thread), tick());
  if (block->barrier_time > block->born)
    past = join(past, clock_of(block_key(block->position), block->barrier_time));
  if (times->all_synced > block->barrier_time)
    past = join(past, clock_of(warp_key(block->position, warp), times->all_synced));
  for (u32 lane = 0; irsift_uses_warps && lane < WARP; lane++) {
    u32 synced = times->synced[thread % WARP][lane];
    if (synced > MAX(times->all_synced, block->barrier_time))
      past = join(past, clock_of(thread_key(block->position, warp * WARP + lane), synced));
  }
  return join(own_view()->known, past);
}

HOT Scope scope_of(Semantics semantics) {
  return semantics & WITHIN_BLOCK ? BLOCK_WIDE : DEVICE_WIDE;
}

static void acquire(View *view, const Clock found[SCOPES], Semantics semantics) {
  for (Scope scope = 0; scope <= scope_of(semantics); scope++)
    view->known = join(view->known, found[scope]);
}

// The thread's past includes all that it was going to release before.
static void release(Clock released[SCOPES], Semantics semantics) {
  Clock past = own_past();
  for (Scope scope = 0; scope <= scope_of(semantics); scope++)
    released[scope] = past;
}

void release_into(Clock *clock) {
  collect_clocks();
  *clock = join(*clock, own_past());
}

void acquire_from(const Clock *clock) {
  collect_clocks();
  own_view()->known = join(own_view()->known, *clock);
  block_views()->are_pooled = false;
}

NOINLINE void irsift_fence(Semantics semantics) {
  collect_clocks();
  View *view = own_view();
  if (semantics & ACQUIRES)
    acquire(view, view->observed, semantics);
  if (semantics & RELEASES)
    release(view->fenced, semantics);
  block_views()->are_pooled = false;
  offer_switch();
}

static void read_word(u64 word, Semantics semantics, Clock found[SCOPES]) {
  u32 home = home_of(word);
  Location *place = semantics & POLLS ? make_location(word, home) : find_location(word, home);
  if (!place)
    return;
  if (semantics & POLLS)
    place->last_poll = run.epoch;
  const Location *near = find_location(word, run.block->position);
  if (near && near->stores == place->stores)
    found[BLOCK_WIDE] = join(found[BLOCK_WIDE], near->released);
  if (home == ALL_BLOCKS)
    found[DEVICE_WIDE] = join(found[DEVICE_WIDE], place->released);
}

// An acquire also completes the pattern of the relaxed reads of its location just before it.
static void follow_read(u64 pointer, u32 size, Semantics semantics) {
  Reading *reading = &block_views()->last_reads[thread_of(run.epoch)];
  if (reading->pointer != pointer)
    *reading = (Reading){.pointer = pointer};
  for (u64 word = pointer / WORD * WORD; word < pointer + size; word += WORD)
    read_word(word, semantics, reading->found);
  View *view = own_view();
  for (Scope scope = 0; scope < SCOPES; scope++)
    view->observed[scope] = join(view->observed[scope], reading->found[scope]);
  if (semantics & ACQUIRES)
    acquire(view, reading->found, semantics);
}

static void write_word(u64 word, Semantics semantics, const Clock released[SCOPES]) {
  u32 home = home_of(word);
  bool releases = released[BLOCK_WIDE] != EMPTY_CLOCK;
  Location *place = releases ? make_location(word, home) : find_location(word, home);
  if (!place)
    return;
  // A thread's later stores to a location are part of its release of that location.
  u32 self = launch_thread(run.block->position, thread_of(run.epoch)) + 1;
  if (semantics & REPLACES && place->releaser != self) {
    place->stores++;
    place->released = EMPTY_CLOCK;
    place->releaser = 0;
  }
  if (semantics & RELEASES)
    place->releaser = self;
  if (!releases)
    return;
  Location *near = make_location(word, run.block->position);
  if (near->stores != place->stores)
    near->released = EMPTY_CLOCK;
  near->stores = place->stores;
  near->released = join(near->released, released[BLOCK_WIDE]);
  if (home == ALL_BLOCKS)
    place->released = join(place->released, released[DEVICE_WIDE]);
}

static void follow_write(u64 pointer, u32 size, Semantics semantics) {
  Clock released[SCOPES];
  memcpy(released, own_view()->fenced, sizeof released);
  if (semantics & RELEASES)
    release(released, semantics);
  if (size < WORD) // it must not end the release sequences of the other bytes of its word
    semantics &= ~REPLACES;
  for (u64 word = pointer / WORD * WORD; word < pointer + size; word += WORD)
    write_word(word, semantics, released);
}

// Comes after each atomic or volatile access.
NOINLINE void irsift_synchronise(u64 pointer, u32 size, Semantics semantics) {
  if ((semantics & ~WITHIN_BLOCK) == UPDATES && own_view()->fenced[BLOCK_WIDE] == EMPTY_CLOCK) {
    offer_switch(); // it is a reduction, with nothing to release
    return;
  }
  if (space_of(pointer >> ID_SHIFT) == LOCAL)
    return;
  pointer = resolved(pointer);
  collect_clocks();
  if (semantics & OBSERVES) {
    follow_read(pointer, size, semantics);
    block_views()->are_pooled = false;
  }
  if (semantics & (REPLACES | UPDATES)) {
    follow_write(pointer, size, semantics);
    offer_switch();
  }
}

static void add_view(View *pool, const View *view) {
  pool->known = join(pool->known, view->known);
  for (Scope scope = 0; scope < SCOPES; scope++) {
    pool->observed[scope] = join(pool->observed[scope], view->observed[scope]);
    pool->fenced[scope] = join(pool->fenced[scope], view->fenced[scope]);
  }
}

void pool_views_of_block(void) {
  Views *views = block_views();
  if (views->are_pooled)
    return;
  View pool = {0};
  for (u32 thread = 0; thread < run.grid.block_size; thread++)
    add_view(&pool, &views->threads[thread]);
  for (u32 thread = 0; thread < run.grid.block_size; thread++)
    views->threads[thread] = pool;
  views->are_pooled = true;
}

void pool_views_of_lanes(u32 warp, u32 lanes) {
  if (block_views()->are_pooled)
    return;
  View *views = &block_views()->threads[warp * WARP];
  View pool = {0};
  for_each_lane (lane, lanes)
    add_view(&pool, &views[lane]);
  for_each_lane (lane, lanes)
    views[lane] = pool;
}

void leave_view_at(u32 barrier, u32 warp) {
  collect_clocks();
  View *pool = &block_views()->barriers[barrier];
  add_view(pool, &block_views()->threads[warp * WARP]);
  u32 synced = run.block->warp_times[warp].all_synced;
  pool->known = join(pool->known, clock_of(warp_key(run.block->position, warp), synced));
}

void take_view_from(u32 barrier, u32 thread) {
  block_views()->threads[thread] = block_views()->barriers[barrier];
  block_views()->are_pooled = false;
}

void clear_view_at(u32 barrier) { block_views()->barriers[barrier] = (View){0}; }
