// Runs a group of executions with one fork of the team, which costs more than most programs.
//
// Where an execution of main would fork, it starts the next one, further down the same stack. The
// last forks for all: the team runs their regions one after another. Then each main goes on as
// the calls return, and forks for itself if it has another region.

#include "runtime.h"

enum { STACK_FOR_GROUP = 512 << 10 };

// An execution that has come to its fork.
typedef struct {
  Region *region;
  void *shared;
  int first_cell, end_cell;
} Waiting;

// What the team reads.
static _Alignas(LINE) struct {
  int count;
  uint64_t first_barrier;
  int64_t period; // in nanoseconds, between executions that start by the clock
  Waiting waiting[MAX_GROUP];
} group_fork;

// What only the first thread does.
static _Alignas(LINE) struct {
  int wanted, started, first_cell;
  int64_t *outcomes, width;
  const char *stack;
} group;

static void start_execution(void) {
  group.first_cell = cell_count;
  int64_t *outcome = group.outcomes + group.started * group.width;
  group.started++;
  irsift_observe(outcome);
}

// Returns how many executions ran, each of which stored width values.
static int run_group(int wanted, int64_t width, int64_t *outcomes) {
  forget_cells();
  group.wanted = wanted;
  group.started = 0;
  group.stack = __builtin_frame_address(0);
  group.outcomes = outcomes;
  group.width = width;
  start_execution();
  return group.started;
}

static void preload_execution(int i) {
  if (i < group_fork.count)
    preload(group_fork.waiting[i].first_cell, group_fork.waiting[i].end_cell);
}

static bool by_clock(int team) {
  return irsift_grouping == BY_CLOCK && group_fork.count > 1 && team <= MIN(core_count, MAX_TEAM);
}

static void run_by_spin_barrier(int32_t *global_thread, int32_t *thread, int self) {
  for (int i = 0; i < group_fork.count; i++) {
    preload_execution(i + 1);
    if (self >= 0) {
      spin_barrier(self, group_fork.first_barrier + i);
      stagger(self, threads[self].waited);
    }
    group_fork.waiting[i].region(global_thread, thread, group_fork.waiting[i].shared);
  }
}

// The clock lines threads up more closely than a spin barrier does, and no cache line has to
// travel.
static void run_by_clock(int32_t *global_thread, int32_t *thread, int self) {
  static _Alignas(LINE) int64_t first;
  DelayLines delay;
  evict_delay_lines(&delay, group_fork.count);
  spin_barrier(self, group_fork.first_barrier);
  if (self == 0)
    first = nanoseconds() + 2 * group_fork.period;
  spin_barrier(self, group_fork.first_barrier + 1);
  int64_t due = first;
  int64_t now = nanoseconds();
  int64_t busy = 0;
  int64_t late = 0;
  for (int i = 0; i < group_fork.count; i++) {
    preload_execution(i + 1);
    late += now > due;
    int64_t began = start_at(self, now, due, group_fork.period);
    delay_stores(&delay, i);
    group_fork.waiting[i].region(global_thread, thread, group_fork.waiting[i].shared);
    now = nanoseconds();
    busy += now - began;
    due += group_fork.period;
  }
  threads[self].busy = busy / group_fork.count;
  threads[self].late = late;
}

static void run_regions(int32_t *global_thread, int32_t *thread, void *unused) {
  (void)unused;
  int self = omp_get_thread_num();
  int team = omp_get_num_threads();
  if (self < MAX_TEAM)
    threads[self].team = team;
  preload_execution(0);
  if (by_clock(team))
    run_by_clock(global_thread, thread, self);
  else
    run_by_spin_barrier(global_thread, thread, team <= MAX_TEAM ? self : -1);
}

// Seeks the shortest period at which few executions start late, within reach of what they take.
static void set_period(int team) {
  int64_t busy = 0;
  int64_t late = 0;
  int64_t last = group_fork.period;
  for (int i = 0; i < team; i++) {
    busy = MAX(busy, threads[i].busy);
    late = MAX(late, threads[i].late);
  }
  busy = MIN(busy, last + 1000); // a thread may have lost its core for a while
  int64_t next = late > group_fork.count / 4 ? last * 9 / 8 : last * 31 / 32;
  group_fork.period = MAX(busy * 3 / 2, MIN(next, busy * 4));
}

// Replaces __kmpc_fork_call, with at most one argument.
void irsift_fork(void *location, int32_t arguments, Region *region, ...) {
  va_list list;
  va_start(list, region);
  void *shared = arguments ? va_arg(list, void *) : NULL;
  va_end(list);
  if (omp_get_level() > 0) {
    __kmpc_fork_call(location, 1, region, shared);
    return;
  }
  Waiting own = {
      .region = region, .shared = shared, .first_cell = group.first_cell, .end_cell = cell_count};
  group_fork.waiting[group_fork.count++] = own;
  int64_t stack_used = group.stack - (char *)__builtin_frame_address(0);
  if (group.started < group.wanted && stack_used < STACK_FOR_GROUP) {
    start_execution();
    group.first_cell = own.first_cell;
    cell_count = own.end_cell;
  }
  if (group_fork.count == 0)
    return; // a later execution has forked for this one
  group.wanted = 0;
  group_fork.first_barrier += MAX_GROUP + 1;
  __kmpc_fork_call(location, 1, run_regions, NULL);
  if (by_clock(threads[0].team))
    set_period(threads[0].team);
  if (group_fork.count > 1)
    preload(0, cell_count); // for the results, all at once
  group_fork.count = 0;
}

// Replaces a barrier that ends one of main's regions. In a group, the next spin barrier or the join
// does its work.
void irsift_last_barrier(void *location, int32_t global_thread) {
  int self = thread_index();
  if (self < 0 || group_fork.count <= 1)
    __kmpc_barrier(location, global_thread);
  else if (!by_clock(threads[self].team))
    spin_barrier(self, threads[self].arrived + 1);
}
