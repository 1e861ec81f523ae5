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
  uint64_t first_meeting;
  int64_t period; // in nanoseconds, between executions that start by the clock
  Waiting waiting[MAX_GROUP];
} fork_of;

// What only the first thread does.
static _Alignas(LINE) struct {
  int wanted, started, first_cell;
  int64_t *outcomes, width;
  const char *stack;
} group;

static void start_execution(void) {
  group.first_cell = cell_count;
  irsift_observe(group.outcomes + group.started++ * group.width);
}

// Returns how many executions ran, each of which stored width values.
static int run_group(int wanted, int64_t width, int64_t *outcomes) {
  forget_cells();
  group.wanted = wanted, group.started = 0, group.stack = __builtin_frame_address(0);
  group.outcomes = outcomes, group.width = width;
  start_execution();
  return group.started;
}

static void preload_execution(int i) {
  if (i < fork_of.count)
    preload(fork_of.waiting[i].first_cell, fork_of.waiting[i].end_cell);
}

static bool by_clock(int team) {
  return irsift_grouping == BY_CLOCK && fork_of.count > 1 && team <= MIN(core_count, MAX_TEAM);
}

static void run_by_meetings(int32_t *global_thread, int32_t *thread, int self) {
  for (int i = 0; i < fork_of.count; i++) {
    preload_execution(i + 1);
    if (self >= 0) {
      meet(self, fork_of.first_meeting + i);
      stagger(self, threads[self].waited);
    }
    fork_of.waiting[i].region(global_thread, thread, fork_of.waiting[i].shared);
  }
}

// The clock lines threads up more closely than a meeting does, and no cache line has to travel.
static void run_by_clock(int32_t *global_thread, int32_t *thread, int self) {
  static _Alignas(LINE) int64_t first;
  Ballast ballast;
  evict_ballast(&ballast, fork_of.count);
  meet(self, fork_of.first_meeting);
  if (self == 0)
    first = nanoseconds() + 2 * fork_of.period;
  meet(self, fork_of.first_meeting + 1);
  int64_t due = first, now = nanoseconds(), busy = 0, late = 0;
  for (int i = 0; i < fork_of.count; i++, due += fork_of.period) {
    preload_execution(i + 1);
    late += now > due;
    int64_t began = start_at(self, now, due, fork_of.period);
    store_ballast(&ballast, i);
    fork_of.waiting[i].region(global_thread, thread, fork_of.waiting[i].shared);
    now = nanoseconds(), busy += now - began;
  }
  threads[self].busy = busy / fork_of.count, threads[self].late = late;
}

static void run_regions(int32_t *global_thread, int32_t *thread, void *unused) {
  (void)unused;
  int self = omp_get_thread_num(), team = omp_get_num_threads();
  if (self < MAX_TEAM)
    threads[self].team = team;
  preload_execution(0);
  if (by_clock(team))
    run_by_clock(global_thread, thread, self);
  else
    run_by_meetings(global_thread, thread, team <= MAX_TEAM ? self : -1);
}

// Seeks the shortest period at which few executions start late, within reach of what they take.
static void set_period(int team) {
  int64_t busy = 0, late = 0, last = fork_of.period;
  for (int i = 0; i < team; i++)
    busy = MAX(busy, threads[i].busy), late = MAX(late, threads[i].late);
  busy = MIN(busy, last + 1000); // a thread may have lost its core for a while
  int64_t next = late > fork_of.count / 4 ? last * 9 / 8 : last * 31 / 32;
  fork_of.period = MAX(busy * 3 / 2, MIN(next, busy * 4));
}

// Stands for __kmpc_fork_call, with at most one argument.
void irsift_fork(void *location, int32_t arguments, Region *region, ...) {
  va_list list;
  va_start(list, region);
  void *shared = arguments ? va_arg(list, void *) : NULL;
  va_end(list);
  if (omp_get_level() > 0) {
    __kmpc_fork_call(location, 1, region, shared);
    return;
  }
  Waiting own = fork_of.waiting[fork_of.count++] =
      (Waiting){region, shared, group.first_cell, cell_count};
  if (group.started < group.wanted &&
      group.stack - (char *)__builtin_frame_address(0) < STACK_FOR_GROUP) {
    start_execution();
    group.first_cell = own.first_cell, cell_count = own.end_cell;
  }
  if (fork_of.count == 0)
    return; // a later execution has forked for this one
  group.wanted = 0;
  fork_of.first_meeting += MAX_GROUP + 1;
  __kmpc_fork_call(location, 1, run_regions, NULL);
  if (by_clock(threads[0].team))
    set_period(threads[0].team);
  if (fork_of.count > 1)
    preload(0, cell_count); // for the results, all at once
  fork_of.count = 0;
}

// Stands for a barrier that ends one of main's regions. In a group, the next meeting or the join
// does its work.
void irsift_last_barrier(void *location, int32_t global_thread) {
  int self = place_in_team();
  if (self < 0 || fork_of.count <= 1)
    __kmpc_barrier(location, global_thread);
  else if (!by_clock(threads[self].team))
    meet(self, threads[self].arrived + 1);
}
