// Merges a case's features with those seen, and tells the host what it needs to know.

#include "classes.h"
#include "runtime.h"

// Returns whether this thread's share of the features has any that the host lacks.
static bool classify_features(Hub *hub, bool merge) {
  const volatile u32 *known = (const volatile u32 *)(plan->ticket.batch + sizeof(Batch));
  u32 fresh = 0;
  for_each_index (i, irsift_feature_count) {
    if (i < irsift_edge_count)
      plan->features[i] = count_class(plan->features[i]);
    u32 classes = plan->features[i];
    if (merge && classes & ~LOAD(hub->seen[i]))
      fresh |= classes & ~OR(hub->seen[i], classes) & ~known[i];
  }
  return fresh;
}

static NOINLINE volatile u64 *send(volatile u64 *to, const void *from, u64 bytes) {
  for_each_index (i, padded(bytes) / 8)
    to[i] = ((const u64 *)from)[i];
  return to + padded(bytes) / 8;
}

static void send_outputs(volatile u64 *to) {
  const Argument *argument = first_argument(plan->request);
  for (u32 i = 0; i < plan->launch.arguments; i++, argument = after_argument(argument)) {
    const Object *object = &plan->objects[argument->id];
    u64 bytes = object->size <= LARGEST_OUTPUT ? object->size : 0;
    volatile Output *output = (volatile Output *)to;
    if (is_leader()) {
      output->extent = output->changed = 0;
      output->content_bytes = bytes;
    }
    to = send(send((volatile u64 *)(output + 1), object->base, bytes), object->written, bytes);
  }
  if (is_leader())
    *to = 0; // nothing was printed
}

static Status send_report(const Job *job) {
  const Report *report = &block->current->report;
  if (plan->too_large)
    return STATUS_TOO_LARGE;
  if (report->fault.kind == WAITS_FOR_UNRUN_BLOCK && job->phases & PHASE_TAKE)
    return STATUS_BLOCKS_WAITED;
  // What a failing case reached is left for a passing one, which the corpus can keep.
  bool asked = plan->batch.options || report->fault.kind;
  if (!count_votes(classify_features(job->hub, !asked) || asked))
    return STATUS_PASSED;
  volatile u64 *next = send((volatile u64 *)plan->ticket.reply, report, sizeof *report);
  next = send(next, plan->features, irsift_feature_count * sizeof(u32));
  next = send(next, plan->operands, irsift_comparison_count * 2 * sizeof(u64));
  if (plan->batch.options & INSPECT)
    send_outputs(next);
  __nvvm_membar_sys();
  return STATUS_REPORTED;
}

void report_case(const Job *job) {
  Status status = send_report(job);
  sync_block();
  if (!is_leader())
    return;
  const Report *report = &block->current->report;
  volatile Outcome *outcome = (volatile Outcome *)plan->ticket.outcome;
  outcome->work = plan->too_large ? plan->used : report->work;
  outcome->sampled = report->sampled;
  outcome->began = plan->began;
  outcome->ended = now();
  __nvvm_membar_sys();
  outcome->status = status;
}
