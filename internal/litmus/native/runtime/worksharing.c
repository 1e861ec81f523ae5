// Stands for libomp's static schedules in main's regions, by which sections and most loops are
// shared out.
//
// Working one out can take longer than the rest of an execution. It orders nothing, and depends
// only on its arguments and the team. So within one fork a thread reuses libomp's last answer.

#include "runtime.h"

void __kmpc_for_static_fini(void *location, int32_t global_thread);

typedef struct {
  uint64_t fork, schedule, lower, upper, step, chunk;
} Question;

static struct {
  _Alignas(LINE) Question question;
  uint64_t lower, upper, stride;
  int32_t last;
  bool reused; // for the construct that the thread is in
} answers[MAX_TEAM];

#define STATIC_SCHEDULE(suffix, Counter)                                                           \
  void __kmpc_for_static_init_##suffix(void *, int32_t, int32_t, int32_t *, Counter *, Counter *,  \
                                       Counter *, Counter, Counter);                               \
  void irsift_for_static_init_##suffix(void *location, int32_t global_thread, int32_t schedule,    \
                                       int32_t *last, Counter *lower, Counter *upper,              \
                                       Counter *stride, Counter step, Counter chunk) {             \
    int self = place_in_team();                                                                    \
    Question question = {fork_of.first_meeting, schedule, *lower, *upper, step, chunk};            \
    if (self >= 0 && recall(self, &question)) {                                                    \
      *lower = answers[self].lower, *upper = answers[self].upper;                                  \
      *stride = answers[self].stride, *last = answers[self].last;                                  \
      return;                                                                                      \
    }                                                                                              \
    __kmpc_for_static_init_##suffix(location, global_thread, schedule, last, lower, upper, stride, \
                                    step, chunk);                                                  \
    if (self >= 0)                                                                                 \
      remember(self, *lower, *upper, *stride, *last);                                              \
  }

static bool recall(int self, const Question *question) {
  Question *last = &answers[self].question;
  // Field by field, since memcmp stalls on what was stored just now.
  bool same = last->fork == question->fork && last->schedule == question->schedule &&
              last->lower == question->lower && last->upper == question->upper &&
              last->step == question->step && last->chunk == question->chunk;
  if (!same)
    *last = *question;
  return answers[self].reused = same && fork_of.count > 1;
}

static void remember(int self, uint64_t lower, uint64_t upper, uint64_t stride, int32_t last) {
  answers[self].lower = lower, answers[self].upper = upper;
  answers[self].stride = stride, answers[self].last = last;
  if (fork_of.count == 1)
    regroup(self, fork_of.first_meeting);
}

STATIC_SCHEDULE(4, int32_t)
STATIC_SCHEDULE(4u, uint32_t)
STATIC_SCHEDULE(8, int64_t)
STATIC_SCHEDULE(8u, uint64_t)

void irsift_for_static_fini(void *location, int32_t global_thread) {
  int self = place_in_team();
  if (self < 0 || !answers[self].reused)
    __kmpc_for_static_fini(location, global_thread);
}
