// Each thread's place in the launch.

#include "runtime.h"

u32 thread_indices[3][MAX_BLOCK];
static u32 indexed_shape[3];

Actor actor_of(u32 site, u32 thread) {
  const u32 *index = run.block->index;
  return (Actor){site & SITE_MASK, thread, {index[0], index[1], index[2]}};
}

Actor actor_at(Epoch access) {
  Actor actor = {.site = access & SITE_MASK, .thread = thread_of(access)};
  place_block(block_of(access), actor.block);
  return actor;
}

ALWAYS_INLINE u32 irsift_special(SpecialRegister which) {
  if (which <= REG_TID_Z)
    return thread_indices[which - REG_TID_X][run.fiber->thread];
  if (which <= REG_CTAID_Z)
    return run.block->index[which - REG_CTAID_X];
  if (which <= REG_NTID_Z)
    return run.launch.block[which - REG_NTID_X];
  if (which <= REG_NCTAID_Z)
    return run.launch.grid[which - REG_NCTAID_X];
  return which == REG_THREAD ? run.fiber->thread : run.launch.shared_bytes;
}

u64 irsift_clock(void) { return (run.work + run.iteration_limit - run.fuel) * 64; }

void index_threads(void) {
  if (!memcmp(indexed_shape, run.launch.block, sizeof indexed_shape))
    return;
  memcpy(indexed_shape, run.launch.block, sizeof indexed_shape);
  for (u32 thread = 0; thread < run.grid.block_size; thread++)
    for (u32 axis = 0; axis < 3; axis++)
      thread_indices[axis][thread] = thread_index(&run.launch, thread, axis);
}
