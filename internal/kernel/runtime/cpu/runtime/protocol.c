// Serves batches of cases, in the frames of package worker.

#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "finite.h"
#include "shadow.h"

enum { REQUESTS = 3, REPLIES = 4 };

typedef struct {
  u8 *bytes;
  size_t size, room;
} Message;

static Message request, reply;

static void *grow(Message *buffer, size_t bytes) {
  if (buffer->size + bytes > buffer->room &&
      !(buffer->bytes = realloc(buffer->bytes, buffer->room = 2 * (buffer->size + bytes))))
    abort();
  return buffer->bytes + (buffer->size += bytes) - bytes;
}

static void append(const void *bytes, size_t size) { memcpy(grow(&reply, size), bytes, size); }

static void receive(void *bytes, size_t size) {
  for (ssize_t done; size > 0; bytes += done, size -= done)
    if ((done = read(REQUESTS, bytes, size)) <= 0)
      exit(0);
}

static void begin_reply(void) {
  reply.size = 0;
  grow(&reply, sizeof(u32));
}

static void send_reply(void) {
  memcpy(reply.bytes, &(u32){reply.size - sizeof(u32)}, sizeof(u32));
  for (ssize_t done, sent = 0; (size_t)sent < reply.size; sent += done)
    if ((done = write(REPLIES, reply.bytes + sent, reply.size - sent)) < 0)
      exit(1);
}

static void pad_reply(void) { append(&(u64){0}, -(reply.size - sizeof(u32)) % 8); }

static void append_output(const Object *object) {
  Output output = {.extent = object->extent, .changed = object->changed};
  if (object->size <= LARGEST_OUTPUT)
    output.content_bytes = object->size;
  size_t header = reply.size;
  grow(&reply, sizeof output);
  append(object->base, output.content_bytes);
  pad_reply();
  u8 *written = grow(&reply, output.content_bytes);
  for (u64 at = 0; at < output.content_bytes; at++)
    written[at] = at < object->extent && is_written(object, at);
  pad_reply();
  memcpy(reply.bytes + header, &output, sizeof output);
}

static bool add_to_seen(u32 *seen, const u32 *features) {
  u32 fresh = 0;
  for (u32 i = 0; i < irsift_feature_count; i++) {
    fresh |= features[i] & ~seen[i];
    seen[i] |= features[i];
  }
  return fresh;
}

// Most kernels that might read an unset local never do, so few cases are tried. Those with new
// features or a fault come back with TRY_LOCALS.
static bool tries_unset_locals(const Launch *launch, u32 options) {
  return has_unset_locals() &&
         (options ? options & TRY_LOCALS : (launch->schedule >> 16) % 256 == 0);
}

// Runs a case again with garbage in what nothing has set, if it is worth the time.
static void try_garbage(const Launch *launch, u32 options, bool notable) {
  if (is_undecided(run.fault.kind))
    return;
  // Vector code tries fewer of its cases, which comes to about as many in a second.
  bool is_sampled = launch->schedule % 256 < (run.vectorised ? 8 : 64);
  // A race explains a read of unwritten memory.
  if (garbage_was_read() && run.fault.kind != DATA_RACE && (notable || is_sampled))
    check_garbage(launch, options || run.fault.kind);
  bool is_explained = run.fault.kind == UNINITIALIZED_READ || run.fault.kind == ABSENT_LANE_VALUE ||
                      run.fault.kind == IN_FLIGHT_READ;
  if (tries_unset_locals(launch, options) && !is_explained)
    check_unset_locals(launch);
}

// Runs a case, reports it if it is of any interest, and adds it to the totals.
static void serve_case(u32 index, const Launch *launch, u32 options, u32 *seen, Totals *totals) {
  run.tracing = options & INSPECT;
  run.printing = run.tracing;
  run_once(launch);
  Report report = {.index = index, .sampled = run.grid.sampled, .work = run.work};
  if (!run.fault.kind)
    check_finite(launch, index);
  Fault in_place = restrict_warning();
  const u32 *features = collect_features();
  // What a failing case reached is left for a passing one, which the corpus can keep.
  bool notable = options || run.fault.kind || add_to_seen(seen, features);
  size_t start = reply.size;
  grow(&reply, sizeof report);
  bool may_fail = garbage_was_read() || tries_unset_locals(launch, options) ||
                  tries_other_schedules(launch, options);
  if (notable || may_fail || run.warning.kind || in_place.kind) {
    append(features, irsift_feature_count * sizeof *features);
    pad_reply();
    append(comparisons, irsift_comparison_count * sizeof *comparisons);
  }
  if (options & INSPECT) {
    const Argument *argument = first_argument(launch);
    for (u32 i = 0; i < launch->arguments; i++, argument = after_argument(argument))
      append_output(&objects[argument->id]);
    append(&printed_bytes, sizeof printed_bytes);
    append(printed, printed_bytes);
    pad_reply();
  }
  try_garbage(launch, options, notable);
  check_schedules(launch, options);
  report.fault = run.fault;
  report.warning = run.warning.kind ? run.warning : in_place;
  memcpy(reply.bytes + start, &report, sizeof report);
  if (!notable && !report.fault.kind && !report.warning.kind)
    reply.size = start;
  totals->reports += reply.size > start;
  totals->sampled += report.sampled;
  totals->work += report.work;
}

static u64 processor_time(void) {
  struct timespec time;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return time.tv_sec * 1000000000ull + time.tv_nsec;
}

static void serve_batch(void) {
  const Batch *batch = (const Batch *)request.bytes;
  u32 *seen = (u32 *)(batch + 1);
  const Launch *launch = (const Launch *)(seen + (irsift_feature_count + 1) / 2 * 2);
  u64 began = processor_time();
  Totals totals = {0};
  grow(&reply, sizeof totals);
  run.iteration_limit = batch->iteration_limit;
  const Launch *end = launch;
  for (u32 index = 0; index < batch->cases; index++)
    end = after_launch(end);
  expect_finite((const FiniteFloats *)end, (const FiniteFloats *)(request.bytes + request.size));
  for (u32 index = 0; index < batch->cases; index++, launch = after_launch(launch))
    serve_case(index, launch, batch->options, seen, &totals);
  totals.nanoseconds = processor_time() - began;
  memcpy(reply.bytes + sizeof(u32), &totals, sizeof totals);
}

int main(void) {
  static const char greeting[] = "irsift worker 1";
  prctl(PR_SET_NAME, "irsift-kernel"); // or top would show the number of a descriptor
  begin_reply();
  append(greeting, sizeof greeting - 1);
  for (;;) {
    send_reply();
    u32 size;
    receive(&size, sizeof size);
    request.size = 0;
    receive(grow(&request, size), size);
    begin_reply();
    serve_batch();
  }
}
