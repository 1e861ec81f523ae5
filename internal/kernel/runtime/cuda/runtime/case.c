// Lays out the memory of a case in the arena, and fills it.

#include "runtime.h"

enum {
  ALIGNMENT = 256,           // as cudaMalloc gives
  MAX_LOGICAL_BLOCKS = 1024, // logical blocks for one physical one, which would hold up its batch
};

HOT u64 round_up(u64 bytes, u64 unit) { return (bytes + unit - 1) / unit * unit; }

// The result may be beyond the case's part of the arena, so nothing is written there before a
// check.
static void *allocate(Case *current, u64 bytes) {
  u64 at = current->plan.used;
  current->plan.used += round_up(bytes, ALIGNMENT);
  return (u8 *)current + at;
}

// Gives each object its size and its content, and returns the bytes of a block's shared memory.
static u32 describe_objects(Plan *p) {
  u32 shared_bytes = 0;
  for (u32 id = 0; id < p->object_count; id++)
    p->objects[id] = (Object){0};
  for (u32 i = 0; i < irsift_variable_count; i++) {
    const Variable *variable = &irsift_variables[i];
    u64 size = variable->space == DYNAMIC_SHARED ? p->launch.shared_bytes : variable->size;
    p->objects[i + 1] = (Object){.size = size,
                                 .read_only = variable->space == CONSTANT,
                                 .content = variable->initial,
                                 .content_bytes = size};
    if (space_of(i + 1) == SHARED)
      shared_bytes += round_up(size, 16);
  }
  const Argument *argument = first_argument(p->request);
  for (u32 i = 0; i < p->launch.arguments; i++, argument = after_argument(argument)) {
    Object *object = &p->objects[argument->id];
    object->size = argument->size;
    object->content = (const u8 *)(argument + 1);
    object->content_bytes = argument->content_bytes;
  }
  return shared_bytes;
}

static void place_objects(Case *current) {
  Plan *p = &current->plan;
  p->shared_bytes = describe_objects(p);
  u8 *next_shared = p->shared = allocate(current, (u64)p->shared_bytes * p->team);
  for (u32 id = 1; id < p->object_count; id++) {
    Object *object = &p->objects[id];
    if (space_of(id) == SHARED) {
      object->base = next_shared;
      object->stride = p->shared_bytes;
      next_shared += round_up(object->size, 16);
    } else {
      object->base = allocate(current, object->size);
      object->written = p->batch.options & INSPECT ? allocate(current, object->size) : 0;
    }
  }
}

static void plan_case(const Job *job, Case *current) {
  Plan *p = &current->plan;
  const volatile Batch *batch = (const volatile Batch *)p->ticket.batch;
  p->batch.options = batch->options;
  p->batch.iteration_limit = batch->iteration_limit;
  p->launch = *p->request;
  plan_grid(&p->grid, &p->launch);
  p->object_count = irsift_variable_count + 1;
  const Argument *argument = first_argument(p->request);
  for (u32 i = 0; i < p->launch.arguments; i++, argument = after_argument(argument))
    p->object_count = MAX(p->object_count, argument->id + 1);
  p->objects = allocate(current, p->object_count * sizeof(Object));
  p->features = allocate(current, irsift_feature_count * sizeof(u32));
  p->operands = allocate(current, irsift_comparison_count * 2 * sizeof(u64));
  p->locals =
      allocate(current, sizeof(Local) * irsift_most_locals * p->grid.padded_block_size * p->team);
  if (p->used <= job->case_bytes)
    place_objects(current);
}

void lay_out(const Job *job, Case *current) {
  Plan *p = &current->plan;
  // The parameters, which follow the Launch, must be aligned to 16 bytes.
  u64 start = round_up(sizeof(Case), ALIGNMENT) + sizeof(Launch) % 16;
  u64 *copy = (u64 *)((u8 *)current + start), end = start + p->ticket.launch_bytes, began = now();
  if (end <= job->case_bytes)
    for_each_index (i, p->ticket.launch_bytes / 8)
      copy[i] = ((const volatile u64 *)p->ticket.launch)[i];
  sync_block();
  if (is_leader()) {
    p->request = (const Launch *)copy;
    p->used = round_up(end, ALIGNMENT);
    p->team = job->team;
    p->began = began;
    if (end <= job->case_bytes)
      plan_case(job, current);
    p->too_large = p->used > job->case_bytes ||
                   (job->phases & PHASE_TAKE && p->grid.block_count > MAX_LOGICAL_BLOCKS);
    current->report = (Report){.index = p->ticket.index, .sampled = p->grid.sampled};
    current->stopped = false;
  }
  sync_block();
}

// Returns the eight bytes at that offset of endlessly repeated content.
HOT u64 repeated(const u8 *content, u64 content_bytes, u64 offset) {
  u64 at = offset % content_bytes, word = 0;
  if (at % 8 == 0 && at + 8 <= content_bytes)
    return *(const u64 *)(content + at);
  for (u32 shift = 0; shift < 64; shift += 8, at = at + 1 == content_bytes ? 0 : at + 1)
    word |= (u64)content[at] << shift;
  return word;
}

// The team's blocks each fill their share, in whole words. With no content, that is zeros.
NOINLINE void fill(void *memory, u64 bytes, const u8 *content, u64 content_bytes, u32 rank,
                   u32 team) {
  u64 first = (u64)rank * thread_count() + thread_number(), step = (u64)team * thread_count();
  for (u64 i = first; i < padded(bytes) / 8; i += step)
    ((u64 *)memory)[i] = content_bytes ? repeated(content, content_bytes, 8 * i) : 0;
}

// Unwritten memory reads as zero, as it first does on the CPU.
void fill_case(u32 rank, u32 team) {
  fill(plan->features, irsift_feature_count * sizeof(u32), 0, 0, rank, team);
  fill(plan->operands, irsift_comparison_count * 2 * sizeof(u64), 0, 0, rank, team);
  for (u32 id = 1; id < plan->object_count; id++) {
    const Object *object = &plan->objects[id];
    if (space_of(id) != SHARED)
      fill(object->base, object->size, object->content, object->content_bytes, rank, team);
    if (object->written)
      fill(object->written, object->size, 0, 0, rank, team);
  }
}
