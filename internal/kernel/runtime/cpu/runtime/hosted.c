// The CPU device as a library for a whole program, in place of protocol.c.
//
// The device learns and checks by running a launch again, and a program's memory outlives the
// launch. So the program's runtime saves each chunk before the kernel can write it, and undoes the
// writes before another run.

#define HOSTED true
#define WITHOUT_PROTOCOL
#include "runtime.c"

static Request *request;

// The buffers that this run has come to, in that order.
static Buffer buffers[FIRST_LOCAL];
static u32 buffer_count;
static u32 buffer_numbers[1 << 16]; // by id

enum { RECENT = 8 };
static const Buffer *recent_host_buffers[RECENT];

static bool known_races[1 << 16], has_any_race, breaks_restrict; // the first by role

u32 role_of(u32 id) {
  return id <= irsift_variable_count ? id : irsift_variable_count + 1 + buffer_numbers[id];
}

bool has_known_race(const Object *object) { return known_races[role_of(id_of(object))]; }
bool has_known_restrict_alias(void) { return breaks_restrict; }
bool is_abandoned(void) { return *request->is_abandoned; }
void save_chunk(const Object *object, u64 chunk) { request->save(id_of(object), chunk); }

static bool is_part(void) {
  return request->task == RUN_PART_AS_VECTORS || request->task == RUN_PART_AS_FIBERS;
}

static u64 granules_written;

// The threads of a persistent kernel may all run for minutes, which is no hang while they get on.
NOINLINE bool has_written_more(void) {
  u64 before = granules_written;
  granules_written = 0;
  for (u32 i = 0; run.has_no_work_limit && i < buffer_count; i++) {
    const Object *object = &objects[buffers[i].id];
    for (u64 k = 0; object->traced && object->granule && k < object->size / object->granule; k++)
      granules_written += object->cells[k] >= object->settled && object->cells[k] & IS_WRITE;
  }
  return granules_written > before;
}

void begin_hosted_run(void) {
  granules_written = 0;
  if (!is_part())
    request->undo();
  buffer_count = 0;
  memset(recent_host_buffers, 0, sizeof recent_host_buffers);
}

HOT u64 tagged(const Buffer *buffer, u64 address) {
  return pointer_to(buffer->id) + (address - (u64)buffer->base);
}

NOINLINE u64 resolve(u64 pointer) {
  bool is_address = pointer >> ID_SHIFT == 0;
  for (u32 i = 0; is_address && i < RECENT; i++) {
    const Buffer *buffer = recent_host_buffers[i];
    if (buffer && pointer - (u64)buffer->base < buffer->size)
      return tagged(buffer, pointer);
  }
  Buffer found;
  if (!request->find(pointer, &found))
    return pointer;
  if (objects[found.id].size == 0) {
    buffer_numbers[found.id] = buffer_count;
    buffers[buffer_count] = found;
    adopt_buffer(&buffers[buffer_count++]);
  }
  if (!is_address)
    return pointer;
  u32 number = buffer_numbers[found.id];
  recent_host_buffers[number % RECENT] = &buffers[number];
  return tagged(&found, pointer);
}

static void add_to_sample(Grid *grid, u64 block) {
  for (u32 i = 0; i < grid->block_count; i++)
    if (grid->sample[i] == block)
      return;
  grid->sample[grid->block_count++] = block;
}

// A sample has the block that read garbage, the last, and then the first few, since a block may
// wait for those before it.
void choose_blocks(Grid *grid) {
  grid->watched_warps = 0; // a program needs no feedback
  if (request->is_test_case && request->task == RUN_WHOLE)
    return;
  grid->sampled = request->task == EXAMINE && request->block_count < grid->size;
  grid->block_count = is_part() ? request->block_count : grid->size;
  run.first_block = is_part() ? request->first_block : 0;
  if (!grid->sampled)
    return;
  const u32 *index = request->doubts.garbage_block, *shape = run.launch.grid;
  u64 wanted[] = {((u64)index[2] * shape[1] + index[1]) * shape[0] + index[0], grid->size - 1};
  u32 count = MIN(request->block_count, MAX_SAMPLE);
  grid->block_count = 0;
  for (u32 block = 0; block + 2 < count; block++)
    add_to_sample(grid, block);
  for (u32 i = 0; i < MIN(count, 2); i++)
    add_to_sample(grid, wanted[i]);
}

// Reads what the launch has accessed from the cells that it has left.
static void note_footprint(const Object *object) {
  u32 id = id_of(object);
  if (!object->traced && object->was_read)
    request->note_range(request, id, &(Range){.end = object->size, .is_inexact = true});
  if (!object->granule)
    return;
  const Epoch kind = IS_WRITE | ATOMIC | VOLATILE | SITE_MASK;
  const u64 granules = object->size / object->granule, per_chunk = CHUNK / object->granule;
  for (u64 first = 0; first < granules; first += per_chunk) {
    if (object->chunk_is_filled && !object->chunk_is_filled[first / per_chunk])
      continue;
    u64 end = MIN(granules, first + per_chunk);
    for (u64 next = first; next < end;) {
      u64 start = next;
      Epoch cell = object->cells[next++];
      if (cell < object->settled)
        continue;
      while (next < end && object->cells[next] >= object->settled &&
             !((object->cells[next] ^ cell) & kind))
        next++;
      Range range = {start * object->granule, next * object->granule, cell & SITE_MASK,
                     cell & IS_WRITE,         is_strong(cell),        false};
      request->note_range(request, id, &range);
    }
  }
}

static void describe_run(void) {
  for (const Buffer *buffer = buffers; buffer < buffers + buffer_count; buffer++)
    if (!run.fault.kind && (buffer->needs_footprint || buffer->initialised || is_part()))
      note_footprint(&objects[buffer->id]);
  Doubts doubts = {.has_other_doubts =
                       has_unset_locals() || tries_other_schedules(request->launch, true)};
  doubts.garbage_sites = describe_garbage(doubts.garbage_block);
  request->doubts = doubts;
  request->has_polled = run.block && run.block->has_polled;
  request->features = collect_features();
  request->printed = printed;
  request->printed_bytes = printed_bytes;
}

// Tells whether the program can go on after a fault. If so, later runs overlook it.
static bool tolerate(Fault fault) {
  if (fault.kind == RESTRICT_ALIAS) {
    breaks_restrict = true;
    return true;
  }
  bool is_race =
      fault.kind == DATA_RACE || fault.kind == VOLATILE_RACE || fault.kind == QUIET_VOLATILE_RACE;
  if (is_race) {
    known_races[role_of(fault.object)] = true;
    has_any_race = true;
  }
  return is_race;
}

// A test case owes nothing to those before it.
static void forget_tolerated(void) {
  if (has_any_race)
    memset(known_races, 0, sizeof known_races);
  has_any_race = false;
  breaks_restrict = false;
}

static void run_whole(void) {
  if (request->is_test_case)
    forget_tolerated();
  for (run_once(request->launch); tolerate(run.fault); run_once(request->launch))
    request->report(&run.fault);
  if (!run.warning.kind)
    run.warning = restrict_warning();
  describe_run();
}

static void run_part(void) {
  bool vectorised = request->task == RUN_PART_AS_VECTORS;
  if (irsift_uses_clusters || (vectorised && !suits_vectors(request->launch))) {
    run.fault.kind = WORKER_FAILURE;
    return;
  }
  try_run_case(request->launch, vectorised);
  request->must_restart = run.restart;
  if (!run.warning.kind)
    run.warning = restrict_warning();
  if (!run.restart)
    describe_run();
}

static void examine(void) {
  const Launch *launch = request->launch;
  observe(launch);
  if (run.fault.kind) { // for lack of the other blocks, or of time
    run.fault.kind = NO_FAULT;
    run.warning.kind = NO_FAULT;
    return;
  }
  if (garbage_was_read())
    check_garbage(launch, true);
  if (!run.fault.kind && has_unset_locals())
    check_unset_locals(launch);
  check_schedules(launch, true);
  request->must_restart = tolerate(run.fault) || tolerate(run.warning);
}

void irsift_run(Request *next) {
  request = next;
  request->must_restart = false;
  use_shadow(request->shadow, SHADOW_BYTES, request->now);
  memcpy(run.cluster, request->cluster, sizeof run.cluster);
  run.iteration_limit = request->iteration_limit;
  run.has_no_work_limit = request->task != EXAMINE && !request->is_test_case;
  run.printing = run.has_no_work_limit;
  if (request->task == RUN_WHOLE)
    run_whole();
  else if (request->task == EXAMINE)
    examine();
  else
    run_part();
  request->fault = run.fault;
  request->warning = run.warning;
  request->was_sampled = run.grid.sampled;
  request->work = run.work;
  request->now = run.now;
}
