// The GPU device. It is compiled as one unit and linked, as bitcode, with each
// instrumented kernel, so that the hooks inline into it.
//
// While it is resident, each physical block takes a case, runs its logical blocks one
// after another, reports, and takes the next.

#include "case.c"
#include "feedback.c"
#include "grid.c"
#include "memory.c"
#include "ptx_integer.c"
#include "queue.c"
#include "report.c"
#include "sync.c"

static void load_plan(Case *current, u32 rank) {
  u64 *to = (u64 *)&block->plan, *from = (u64 *)&current->plan;
  for_each_index (i, sizeof(Plan) / 8)
    to[i] = from[i];
  if (is_leader()) {
    block->current = current;
    block->rank = rank;
  }
  sync_block();
}

__attribute__((nvptx_kernel)) void irsift_harness(Job job) {
  bool resident = job.phases & PHASE_TAKE;
  u32 physical = __nvvm_read_ptx_sreg_ctaid_x(), rank = resident ? 0 : physical;
  Case *current = (Case *)(job.arena + (resident ? physical * job.case_bytes : 0));
  do {
    if (job.phases & PHASE_LAY_OUT) {
      Ticket *ticket = &current->plan.ticket;
      if (!resident && is_leader())
        *ticket = job.ticket;
      if (count_votes(resident && is_leader() && !take_ticket(&job, ticket)))
        return;
      lay_out(&job, current);
    }
    load_plan(current, rank);
    if (job.phases & PHASE_FILL && !plan->too_large)
      fill_case(rank, resident ? 1 : __nvvm_read_ptx_sreg_nctaid_x());
    if (job.phases & PHASE_RUN && !plan->too_large)
      run_blocks();
    if (job.phases & PHASE_REPORT)
      report_case(&job);
  } while (resident);
}
