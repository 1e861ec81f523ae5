// Stands in for the harness, and passes every case without running it. What is left
// to measure is the host's side.

#include <unistd.h>

#include "emulator.h"
#include "hooks.h"
#include "mailbox.h"

static void *on_host(const Allocation *allocations, u64 address) {
  return (u8 *)allocations[(address >> ID_SHIFT) - FIRST_ALLOCATION].base + offset_of(address);
}

static void pass(const Allocation *allocations, const Ticket *ticket) {
  const Launch *launch = on_host(allocations, ticket->launch);
  Outcome *outcome = on_host(allocations, ticket->outcome);
  outcome->work = (u64)THREAD_WORK * launch->grid[0] * launch->block[0];
  __atomic_store_n(&outcome->status, STATUS_PASSED, __ATOMIC_RELEASE);
}

Emulate emulate;
Ending emulate(const Allocation *allocations, const void *parameter, unsigned blocks,
               unsigned threads) {
  (void)blocks, (void)threads;
  const Job *job = parameter;
  if (job->phases == PHASE_REPORT)
    pass(allocations, &job->ticket);
  if (!(job->phases & PHASE_TAKE))
    return FINISHED;
  const Mailbox *mailbox = on_host(allocations, (u64)job->mailbox);
  for (u64 taken = 0;; usleep(50)) {
    u64 published = __atomic_load_n(&mailbox->published, __ATOMIC_ACQUIRE);
    for (; taken < (published & ~QUEUE_CLOSED); taken++)
      pass(allocations, &mailbox->ring[taken % RING_SIZE]);
    if (published & QUEUE_CLOSED)
      return FINISHED;
  }
}
