// Lays out the memory of a case, and runs it.

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "runtime.h"

enum {
  ALIGNMENT = 256,          // as cudaMalloc gives
  ARENA_BYTES = 128 << 20,  // for objects and their shadows; what does not fit is mapped
  LARGEST_FILLED = 1 << 18, // a larger object with repeating content is filled on first touch
  MAX_SHARED = 320 << 10,
  MAX_MAPPINGS = 1 << 14, // two for each buffer and variable that package manifest allows
};

Run run;
Object objects[1 << 16];
_Alignas(ALIGNMENT) u8 parameters[1 << 16];

// Objects take one half of the arena and shadows the other, so that stale data is
// never taken for a cell.
static u8 *arena;
static size_t data_used, shadow_used;
static struct {
  void *address;
  size_t bytes;
} mappings[MAX_MAPPINGS];
static u32 mapping_count;

void *reserve(size_t bytes) {
  void *address =
      mmap(0, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (address == MAP_FAILED) {
    perror("cannot reserve memory for a case");
    exit(1);
  }
  // Huge pages would turn each sparse touch into 2 MB of zeroing.
  madvise(address, bytes, MADV_NOHUGEPAGE);
  return address;
}

static size_t aligned(size_t bytes) { return (bytes + ALIGNMENT) / ALIGNMENT * ALIGNMENT; }
static size_t shadow_bytes(size_t bytes) { return aligned(bytes) / irsift_granule * sizeof(Cell); }

static void *allocate(size_t bytes, u8 *region, size_t *used) {
  if (bytes <= ARENA_BYTES / 2 - *used)
    return region + (*used += bytes) - bytes;
  mappings[mapping_count].bytes = bytes;
  return mappings[mapping_count++].address = reserve(bytes);
}

static void place(Object *object, u64 size, const u8 *content, u64 content_bytes, Epoch born) {
  object->size = size, object->extent = object->changed = 0;
  object->born = object->settled = born;
  object->base = allocate(aligned(size), arena, &data_used);
  object->shadow = allocate(shadow_bytes(size), arena + ARENA_BYTES / 2, &shadow_used);
  object->lazy = content_bytes < size && (content_bytes == 0 || size > LARGEST_FILLED);
  object->tracked = object->lazy || object->written_before;
  for (u64 done = 0; !object->lazy && done < size; done += content_bytes)
    memcpy(object->base + done, content, MIN(content_bytes, size - done));
}

// Gives the shared variables the block's copies, and what the last barrier settled.
void attach_shared(Block *block) {
  u64 used = 0;
  for (u32 i = 0; i < irsift_variable_count; i++) {
    const Variable *variable = &irsift_variables[i];
    if (variable->space != SHARED && variable->space != DYNAMIC_SHARED)
      continue;
    if (unlikely(!block->shared))
      block->shared = reserve(MAX_SHARED + shadow_bytes(MAX_SHARED));
    Object *object = &objects[i + 1];
    object->size = variable->space == SHARED ? variable->size : run.launch.shared_bytes;
    object->base = block->shared + used;
    object->shadow = (Cell *)(block->shared + MAX_SHARED) + used / irsift_granule;
    object->born = epoch_at(block->born), object->settled = epoch_at(block->barrier_time);
    object->tracked = object->lazy = true;
    used += (object->size + 15) / 16 * 16;
  }
}

static void forget_the_past(void) {
  madvise(arena, ARENA_BYTES, MADV_DONTNEED);
  for (Block *block = blocks; block < blocks + MAX_RESIDENT; block++) {
    if (block->shared)
      madvise(block->shared, MAX_SHARED + shadow_bytes(MAX_SHARED), MADV_DONTNEED);
    memset(block->warps, 0, sizeof block->warps);
  }
  forget_fences();
  run.now = 0;
}

static void lay_out(const Launch *launch) {
  while (mapping_count > 0) {
    mapping_count--;
    munmap(mappings[mapping_count].address, mappings[mapping_count].bytes);
  }
  if (!arena)
    arena = reserve(ARENA_BYTES);
  if (run.now >> (62 - TIME_SHIFT))
    forget_the_past(); // while most of the range of time is still left for this case
  data_used = shadow_used = 0;
  Epoch born = epoch_at(tick());

  for (u32 i = 0; i < irsift_variable_count; i++) {
    const Variable *variable = &irsift_variables[i];
    if (variable->space == GLOBAL)
      place(&objects[i + 1], variable->size, variable->initial, variable->size, born);
    else if (variable->space == CONSTANT)
      objects[i + 1] = (Object){.base = (u8 *)variable->initial, .size = variable->size};
  }
  memcpy(parameters, launch + 1, launch->parameter_bytes);
  const Argument *argument = first_argument(launch);
  for (u32 i = 0; i < launch->arguments; i++, argument = after_argument(argument)) {
    Object *object = &objects[argument->id];
    place(object, argument->size, (const u8 *)(argument + 1), argument->content_bytes, born);
    object->argument = argument;
  }
}

void run_once(const Launch *launch) {
  do {
    run.launch = *launch;
    run.restart = false;
    run.fuel = run.iteration_limit, run.work = run.trace = 0;
    run.warning.kind = NO_FAULT;
    if (run.printing)
      printed_bytes = 0;
    begin_garbage();
    clear_features();
    lay_out(launch);
    run_grid();
    run.work += run.iteration_limit - run.fuel;
  } while (run.restart);
}
