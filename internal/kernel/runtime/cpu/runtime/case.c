// Lays out the memory of a case, and runs it.

#include "runtime.h"

Run run;
_Alignas(256) u8 parameters[1 << 16];

static Context worker_context;

Fault fault_here(FaultKind kind, u32 site) {
  return (Fault){.kind = kind, .actor = actor_of(site, thread_of(run.epoch))};
}

void leave_worker(const Context *fiber) { switch_context(&worker_context, fiber); }

COLD _Noreturn void stop(Fault fault) {
  Context abandoned;
  run.fault = fault;
  switch_context(&abandoned, &worker_context);
  __builtin_unreachable();
}

ALWAYS_INLINE void irsift_stop_if(u32 condition, u32 site, u32 kind) {
  if (likely(!condition))
    return;
  if (HOSTED && kind == DIVISION_BY_ZERO) // after which a GPU goes on too
    run.warning = fault_here(kind, site);
  else
    stop(fault_here(kind, site));
}

void add_work(u64 work) {
  run.work += work;
  if (unlikely(run.work > WORK_FACTOR * (u64)run.iteration_limit) && !run.has_no_work_limit)
    stop((Fault){.kind = TOO_MUCH_WORK});
}

void lay_out(const Launch *launch) {
  run.launch = *launch;
  free_objects();
  if (HOSTED)
    begin_hosted_run();
  create_variables();
  memcpy(parameters, launch + 1, launch->parameter_bytes);
  const Argument *argument = first_argument(launch);
  for (u32 i = 0; i < launch->arguments; i++, argument = after_argument(argument))
    fill_object(create_object(argument->id, argument->size, 0), argument);
  watch_restrict_pointers(launch);
}

void try_run_case(const Launch *launch, bool vectorised) {
  run.vectorised = vectorised;
  run.ignores_atomics = vectorised && !vectors_have_fences();
  run.restart = false;
  run.fuel = run.iteration_limit;
  run.work = 0;
  run.warning.kind = NO_FAULT;
  if (run.printing)
    printed_bytes = 0;
  begin_garbage();
  begin_trace();
  clear_features();
  lay_out(launch);
  if (vectorised)
    run_grid_as_vectors();
  else
    run_grid();
  run.work += run.iteration_limit - run.fuel;
}

static void run_until_done(const Launch *launch, bool vectorised) {
  run.restarts = 0;
  do
    try_run_case(launch, vectorised);
  while (run.restart);
}

void run_once(const Launch *launch) {
  bool needs_switches =
      schedule_is_varied() || (vectors_have_fences() && is_sampled_for_schedules(launch));
  if (!run.tracing && !needs_switches && suits_vectors(launch)) {
    run_until_done(launch, true);
    if (run.fault.kind == NO_FAULT || run.fault.kind == TOO_MUCH_WORK)
      return;
  }
  run_until_done(launch, false);
}
