// Caches libomp's static schedules in main's regions, by which sections and most loops are
// shared out.
//
// Working one out can take longer than the rest of an execution. It orders nothing, and depends
// only on its arguments and the team. So within one fork a thread reuses libomp's last answer.

#include "runtime.h"

void __kmpc_for_static_fini(void *location, int32_t global_thread);

typedef struct {
  uint64_t fork, schedule, lower, upper, step, chunk;
} ScheduleKey;

static struct {
  _Alignas(LINE) ScheduleKey key;
  uint64_t lower, upper, stride;
  int32_t last;
  bool reused; // for the construct that the thread is in
} schedules[MAX_TEAM];

#define STATIC_SCHEDULE(suffix, Counter)                                                           \
  void __kmpc_for_static_init_##suffix(void *, int32_t, int32_t, int32_t *, Counter *, Counter *,  \
                                       Counter *, Counter, Counter);                               \
  void irsift_for_static_init_##suffix(void *location, int32_t global_thread, int32_t schedule,    \
                                       int32_t *last, Counter *lower, Counter *upper,              \
                                       Counter *stride, Counter step, Counter chunk) {             \
    int self = thread_index();                                                                     \
    ScheduleKey key = {.fork = group_fork.first_barrier,                                           \
                       .schedule = schedule,                                                       \
                       .lower = *lower,                                                            \
                       .upper = *upper,                                                            \
                       .step = step,                                                               \
                       .chunk = chunk};                                                            \
    if (self >= 0 && is_cached(self, &key)) {                                                      \
      *lower = schedules[self].lower;                                                              \
      *upper = schedules[self].upper;                                                              \
      *stride = schedules[self].stride;                                                            \
      *last = schedules[self].last;                                                                \
      return;                                                                                      \
    }                                                                                              \
    __kmpc_for_static_init_##suffix(location, global_thread, schedule, last, lower, upper, stride, \
                                    step, chunk);                                                  \
    if (self >= 0)                                                                                 \
      cache_schedule(self, *lower, *upper, *stride, *last);                                        \
  }

// Returns whether the thread's cached schedule is for the key, which otherwise replaces the cached
// one.
static bool is_cached(int self, const ScheduleKey *key) {
  ScheduleKey *last = &schedules[self].key;
  // Field by field, since memcmp stalls on what was stored just now.
  bool same = last->fork == key->fork && last->schedule == key->schedule &&
              last->lower == key->lower && last->upper == key->upper && last->step == key->step &&
              last->chunk == key->chunk;
  if (!same)
    *last = *key;
  schedules[self].reused = same && group_fork.count > 1;
  return schedules[self].reused;
}

static void cache_schedule(int self, uint64_t lower, uint64_t upper, uint64_t stride,
                           int32_t last) {
  schedules[self].lower = lower;
  schedules[self].upper = upper;
  schedules[self].stride = stride;
  schedules[self].last = last;
  if (group_fork.count == 1)
    realign(self, group_fork.first_barrier);
}

STATIC_SCHEDULE(4, int32_t)
STATIC_SCHEDULE(4u, uint32_t)
STATIC_SCHEDULE(8, int64_t)
STATIC_SCHEDULE(8u, uint64_t)

void irsift_for_static_fini(void *location, int32_t global_thread) {
  int self = thread_index();
  if (self < 0 || !schedules[self].reused)
    __kmpc_for_static_fini(location, global_thread);
}
