// Allocates objects, their content and their shadow.
//
// Shadow is spent only where it is needed. An object that the kernel never writes has none, and
// each other has granules as large as its accesses allow. Both are learnt by trying: a case that
// proves a guess wrong starts again, and later cases know better. That never changes a result.

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "runtime.h"

enum {
  ALIGNMENT = 256, // as cudaMalloc gives
  // An object with repeating content is filled on first touch if it is larger than both of these.
  LARGEST_FILLED = 1 << 18,
  FILLED_FOR_EACH_THREAD = 32,
  LARGEST_CLEARED_MAP = 1 << 17, // of chunks; a larger one is quicker to map
  MAX_SHARED_VARIABLES = 2048,
};

Object objects[1 << 16];

// What earlier runs have shown of an object.
typedef struct {
  bool needs_reads_traced;
  u8 granule;
} Lesson;

// Vector code merges accesses, so it has lessons of its own.
HOT Lesson *lesson_of(u32 id) {
  static Lesson lessons[2][1 << 16];
  return &lessons[run.vectorised][HOSTED ? role_of(id) : id];
}

static bool takes_no_chances;

static Epoch last_freed; // when all objects were

static u32 live_ids[1 << 16], live_count;
static u32 shared_ids[MAX_SHARED_VARIABLES], shared_count;

// An Arena is reused by each case, which saves page faults. What does not fit in it is mapped.
typedef struct {
  size_t size, used;
  u8 *memory;
} Arena;

// Stale data must never be taken for an epoch, so they have an arena each.
static Arena data_arena = {.size = 64 << 20}, shadow_arena = {.size = 256 << 20};

static struct {
  void *address;
  size_t bytes;
} mappings[3 << 16]; // each object has data, chunks and shadow
static u32 mapping_count;

// The shared memory of each block that has been resident.
static u8 *shared_memories[MAX_RESIDENT];
static u32 shared_memory_count;
static const size_t shared_memory_bytes = MARKS_AT + MAX_SHARED / WORD * sizeof(Mark);
u8 *attached_shared;

void *reserve(size_t bytes) {
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
  void *address = mmap(0, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (address == MAP_FAILED) {
    perror("cannot reserve memory for a case");
    exit(1);
  }
  // Huge pages would turn each sparse touch into 2 MB of zeroing.
  madvise(address, bytes, MADV_NOHUGEPAGE);
  return address;
}

// Returns zeroed memory that lasts until the objects are freed.
static void *map(size_t bytes) {
  mappings[mapping_count].bytes = bytes;
  mappings[mapping_count].address = reserve(bytes);
  return mappings[mapping_count++].address;
}

static void *allocate(Arena *arena, size_t bytes) {
  bytes = (bytes + ALIGNMENT) / ALIGNMENT * ALIGNMENT;
  if (bytes > arena->size - arena->used)
    return map(bytes);
  if (!arena->memory)
    arena->memory = reserve(arena->size);
  arena->used += bytes;
  return arena->memory + arena->used - bytes;
}

// Lets time start again from zero, which is possible only while no object lives.
static void forget_the_past(void) {
  if (shadow_arena.memory)
    madvise(shadow_arena.memory, shadow_arena.size, MADV_DONTNEED);
  for (u32 i = 0; i < shared_memory_count; i++)
    madvise(shared_memories[i], shared_memory_bytes, MADV_DONTNEED);
  forget_observations();
  restart_time();
}

void free_objects(void) {
  while (live_count > 0)
    objects[live_ids[--live_count]].size = 0;
  while (mapping_count > 0) {
    mapping_count--;
    munmap(mappings[mapping_count].address, mappings[mapping_count].bytes);
  }
  data_arena.used = 0;
  shadow_arena.used = 0;
  if (run.now > INT32_MAX / 4) // while most of the range is still left for the next case
    forget_the_past();
  if (HOSTED)
    last_freed = epoch_at(tick());
}

void use_shadow(u8 *memory, size_t bytes, u32 now) {
  shadow_arena = (Arena){.size = bytes, .memory = memory};
  if (now < run.now) // another kernel has let time start again
    forget_the_past();
  run.now = now;
}

void never_restart(void) { takes_no_chances = true; }

static COLD _Noreturn void restart(void) {
  const u32 most = 16; // a table of pointers may lead to thousands of objects
  if (++run.restarts == most)
    never_restart();
  run.restart = true;
  stop((Fault){.kind = NO_FAULT});
}

COLD _Noreturn void trace_reads_from_now_on(const Object *object) {
  lesson_of(id_of(object))->needs_reads_traced = true;
  restart();
}

void update_fast_paths(Object *object) {
  bool is_plain = !object->chunk_is_filled && needs_only_shadow(object);
  object->reads_are_free = is_plain && object->was_read && !object->traced;
  object->fast_size = is_plain && object->traced ? object->granule : 0;
}

Object *create_object(u32 id, u64 size, u8 *base) {
  Object *object = &objects[id];
  *object = (Object){.size = size, .undefined = true, .traced = true};
  object->base = base ? base : allocate(&data_arena, size);
  object->born = epoch_at(tick());
  live_ids[live_count++] = id;
  return object;
}

static void define(Object *object) {
  object->undefined = false;
  object->traced = takes_no_chances || lesson_of(id_of(object))->needs_reads_traced;
}

// Copies a part of an object's repeating content into it.
static void fill_range(const Object *object, u64 start, u64 end) {
  const u8 *content = (const u8 *)(object->argument + 1);
  u64 period = object->argument->content_bytes;
  u64 phase = start % period;
  while (start < end) {
    u64 bytes = MIN(period - phase, end - start);
    memcpy(object->base + start, content + phase, bytes);
    start += bytes;
    phase = 0;
  }
}

static u64 chunk_count(const Object *object) { return (object->size + CHUNK - 1) / CHUNK; }

static void defer_chunks(Object *object) {
  u64 chunks = chunk_count(object);
  object->chunk_is_filled =
      chunks > LARGEST_CLEARED_MAP ? map(chunks) : memset(allocate(&data_arena, chunks), 0, chunks);
}

void adopt_buffer(const Buffer *buffer) {
  Object *object = &objects[buffer->id];
  *object = (Object){.base = buffer->base, .size = buffer->size, .buffer = buffer};
  object->born = last_freed;
  object->settled = last_freed;
  live_ids[live_count++] = buffer->id;
  define(object);
  object->undefined = buffer->initialised != 0;
  object->traced |= object->undefined || buffer->needs_exact_reads;
  if (object->traced)
    defer_chunks(object);
}

void fill_object(Object *object, const Argument *argument) {
  object->argument = argument;
  if (argument->content_bytes == 0)
    return;
  define(object);
  const Launch *launch = &run.launch;
  u64 threads = MIN(MAX_THREADS, (u64)launch->grid[0] * launch->grid[1] * launch->grid[2]) *
                launch->block[0] * launch->block[1] * launch->block[2];
  u64 affordable = threads <= MAX_THREADS ? threads * FILLED_FOR_EACH_THREAD : 0;
  if (object->size <= MAX(MAX(LARGEST_FILLED, affordable), argument->content_bytes)) {
    fill_range(object, 0, object->size);
    return;
  }
  defer_chunks(object);
}

static void fill_chunk(Object *object, u64 chunk) {
  if (object->chunk_is_filled[chunk])
    return;
  object->chunk_is_filled[chunk] = true;
  object->filled_chunks++;
  if (HOSTED)
    save_chunk(object, chunk);
  else
    fill_range(object, chunk * CHUNK, MIN(object->size, (chunk + 1) * CHUNK));
}

void fill_chunks(Object *object, u64 offset, u64 size) {
  for (u64 chunk = offset / CHUNK; chunk * CHUNK < offset + size; chunk++)
    fill_chunk(object, chunk);
  // Once a fair share has been touched, filling the rest is cheaper than checking each access.
  bool is_too_large = !HOSTED && object->size > data_arena.size;
  if (object->filled_chunks * 16 < chunk_count(object) || is_too_large)
    return;
  for (u64 chunk = 0; chunk < chunk_count(object); chunk++)
    fill_chunk(object, chunk);
  object->chunk_is_filled = 0;
}

void create_variables(void) {
  shared_count = 0;
  for (u32 id = 1; id <= irsift_variable_count; id++) {
    const Variable *variable = &irsift_variables[id - 1];
    if (variable->space == GLOBAL) {
      Object *object = create_object(id, variable->size, 0);
      memcpy(object->base, variable->initial, variable->size);
      define(object);
    } else if (variable->space == CONSTANT) {
      objects[id] = (Object){.base = (u8 *)variable->initial, .size = variable->size};
    } else {
      objects[id] = (Object){.undefined = true, .traced = true, .granule = lesson_of(id)->granule};
      objects[id].may_be_quiet = !takes_no_chances && !lesson_of(id)->needs_reads_traced;
      shared_ids[shared_count++] = id;
    }
  }
}

void settle_objects(void) {
  Epoch now = epoch_at(tick());
  for (u32 i = 0; i < live_count; i++)
    objects[live_ids[i]].settled = now;
}

void attach_shared(u8 **memory, u32 born) {
  if (shared_count > 0 && !*memory) {
    *memory = reserve(shared_memory_bytes);
    shared_memories[shared_memory_count++] = *memory;
  }
  attached_shared = *memory;
  u64 used = 0;
  for (u32 i = 0; i < shared_count; i++) {
    Object *object = &objects[shared_ids[i]];
    const Variable *variable = &irsift_variables[shared_ids[i] - 1];
    Epoch *cells = (Epoch *)(*memory + MAX_SHARED);
    object->size = variable->space == SHARED ? variable->size : run.launch.shared_bytes;
    object->base = *memory + used;
    object->cells = cells + used;
    object->firsts = object->cells + MAX_SHARED;
    object->latests = object->firsts + MAX_SHARED;
    object->born = epoch_at(born);
    object->written_prefix = 0;
    update_fast_paths(object);
    used += (object->size + 63) / 64 * 64;
  }
}

void settle_shared(u32 time) {
  for (u32 i = 0; i < shared_count; i++)
    objects[shared_ids[i]].settled = epoch_at(time);
}

// Makes sure that the access covers whole granules.
static void fit_granule(Object *object, u64 offset, u64 size) {
  u8 *granule = &lesson_of(id_of(object))->granule;
  u64 bits = offset | size | MAX_GRANULE | *granule | (takes_no_chances ? irsift_granule : 0);
  *granule = bits & -bits;
  if (object->granule > *granule)
    restart();
  if (object->granule)
    return;
  object->granule = *granule;
  if (!object->cells) { // shared variables have theirs
    u64 granules = object->size / *granule / WARP * WARP + WARP;
    object->cells = allocate(&shadow_arena, 3 * granules * sizeof(Epoch));
    object->firsts = object->cells + granules;
    object->latests = object->firsts + granules;
  }
}

void prepare_access(Object *object, u64 offset, u64 size, u32 use) {
  if (object->chunk_is_filled)
    fill_chunks(object, offset, size);
  if (!object->traced && use & WRITES) {
    if (object->was_read || HOSTED) // whose chunks are not being saved
      trace_reads_from_now_on(object);
    lesson_of(id_of(object))->needs_reads_traced = true;
    object->traced = true;
  }
  if (!object->traced)
    object->was_read = true;
  else if (!object->granule || (offset | size) & (object->granule - 1))
    fit_granule(object, offset, size);
  update_fast_paths(object);
}
