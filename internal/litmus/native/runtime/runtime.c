// Runs a litmus program many times, and makes its rare outcomes common.

// clang-format off: each uses those before it
#include "cells.c"
#include "cores.c"
#include "timing.c"
#include "store_delay.c"
#include "group.c"
#include "worksharing.c"
// clang-format on

// A group grows while it is quick, so that a slow program or a busy machine cannot overrun the
// budget.
static int next_size(int size, int64_t took) {
  enum { QUICK = 1000000 }; // nanoseconds
  if (took > QUICK)
    return (size + 1) / 2;
  return size < MAX_GROUP ? 2 * size : size;
}

// Runs up to limit executions, fewer once budget nanoseconds have passed, and
// returns their number. Each stores width values in outcomes.
int64_t irsift_run(int64_t team, uint64_t seed, int64_t limit, int64_t budget, int64_t width,
                   int64_t *outcomes) {
  omp_set_dynamic(0);
  omp_set_num_threads((int)team);
  omp_set_max_active_levels(team > 1); // so that a num_threads clause cannot undo a team of one
  kmp_set_blocktime(2);                // idle threads would otherwise spin for 200 ms
  find_cores();
  seed_threads(seed);
  oversubscribed = team > core_count;
  bool pinned = team > 1 && !oversubscribed;
  if (pinned)
    on_every_thread(pin);

  // Some executions always have libomp's own fork, barrier and join to themselves.
  int64_t alone = irsift_grouping != ALONE && team > 1 ? limit / 64 : limit;
  int64_t done = 0;
  int64_t now = nanoseconds();
  int64_t deadline = now + budget;
  int size = 1;
  do {
    int64_t began = now;
    int wanted = size < limit - done ? size : (int)(limit - done);
    done += run_group(wanted, width, outcomes + done * width);
    now = nanoseconds();
    if (done > alone)
      size = next_size(size, now - began);
  } while (done < limit && now < deadline);

  if (pinned)
    on_every_thread(unpin);
  return done;
}
