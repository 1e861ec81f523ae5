// Runs logical blocks on a physical one, and stops them.
//
// A GPU cannot stop another thread, and a trap would cost the context. So the first
// fault is only noted. Its thread returns, and the others do when they next check.

#include "runtime.h"

enum { ITERATIONS_PER_CHECK = 256 };

// Returns the fault to complete, or null if it is not the case's first.
COLD Fault *fail(FaultKind kind, u32 site) {
  if (__atomic_exchange_n(&block->current->stopped, true, __ATOMIC_RELAXED))
    return 0;
  Fault *fault = &block->current->report.fault;
  fault->kind = kind;
  fault->actor = (Actor){
      site & SITE_MASK, thread_number(), {block->index[0], block->index[1], block->index[2]}};
  return fault;
}

void irsift_stop_if(u32 condition, u32 site, u32 kind) {
  if (unlikely(condition)) {
    fail(kind, site);
    irsift_abandon();
  }
}

// Returns whether the thread may go on. Each has an iteration limit of its own. The CPU can
// count for a whole block, because there one thread ends before the next begins.
static NOINLINE bool may_continue(u32 site) {
  yield_to_warp();
  if (self()->iterations >= plan->batch.iteration_limit) {
    // A block that never got to run might have ended the wait.
    bool starved = self()->polled && (plan->grid.sampled || plan->grid.block_count > plan->team);
    fail(starved ? WAITS_FOR_UNRUN_BLOCK : HANG, site);
  }
  return !LOAD(block->current->stopped);
}

void irsift_loop(u32 site) {
  if (unlikely(++self()->iterations % ITERATIONS_PER_CHECK == 0) && !may_continue(site))
    irsift_abandon();
}

// which is a SpecialRegister.
u32 irsift_special(u32 which) {
  return which < REG_CTAID_X    ? self()->index >> AXIS_BITS * which & ((1 << AXIS_BITS) - 1)
         : which < REG_NTID_X   ? block->index[which - REG_CTAID_X]
         : which < REG_NCTAID_X ? plan->launch.block[which - REG_NTID_X]
         : which < REG_THREAD   ? plan->launch.grid[which - REG_NCTAID_X]
         : which == REG_THREAD  ? thread_number()
                                : plan->launch.shared_bytes;
}

u64 irsift_clock(void) { return now(); }

// What a case prints is taken from its run on the CPU.
void irsift_print(u64 format, u64 arguments) { (void)format, (void)arguments; }

// The leader returns whether the case has stopped.
static bool prepare_block(u32 position) {
  fill(plan->shared + (u64)block->rank * plan->shared_bytes, plan->shared_bytes, 0, 0, 0, 1);
  if (!is_leader())
    return false;
  block_at(&plan->grid, &plan->launch, position, block->index);
  if (LOAD(block->current->report.work) > WORK_FACTOR * plan->batch.iteration_limit)
    fail(TOO_MUCH_WORK, 0);
  return LOAD(block->current->stopped);
}

void run_blocks(void) {
  u32 index = 0;
  for (u32 axis = 0; axis < 3; axis++)
    index |= thread_index(&plan->launch, thread_number(), axis) << AXIS_BITS * axis;
  for (u32 position = block->rank; position < plan->grid.block_count; position += plan->team) {
    if (count_votes(prepare_block(position)))
      return;
    if (thread_number() < plan->grid.block_size) {
      *self() = (Thread){.index = index, .stack_top = stack_pointer()};
      irsift_thread((const u8 *)(plan->request + 1));
      ADD(block->current->report.work, THREAD_WORK + self()->iterations);
    }
    wait_for_block_to_exit();
  }
}
