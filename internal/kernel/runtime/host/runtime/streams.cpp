// The order that streams give to operations, and the races of those that it leaves unordered.
//
// All threads of the host count as one: what any of them has waited for comes before all that any
// starts later. That can hide a race, but never makes one up.

#include "host.h"

// The link defines it: whether the program was compiled with --default-stream per-thread.
extern "C" const bool irsift_has_stream_per_thread;

namespace irsift {

constexpr size_t MOST_USES = 256; // of one allocation, that are kept

static Stream legacy_stream;
static std::deque<Stream> all_streams; // none goes, since operations refer to them
static std::set<Stream *> live_streams;
static std::set<Stream *> busy_streams; // with an operation that the host has not waited for
static u64 now;

Stream &create_stream(unsigned flags, int priority) {
  all_streams.push_back({.number = all_streams.size() + 1, .flags = flags, .priority = priority});
  live_streams.insert(&all_streams.back());
  return all_streams.back();
}

u64 count_streams() { return all_streams.size(); }

Stream &stream_of(cudaStream_t handle) {
  static thread_local Stream *own_stream;
  if (handle == cudaStreamPerThread || (!handle && irsift_has_stream_per_thread)) {
    if (!own_stream)
      own_stream = &create_stream(cudaStreamDefault, 0);
    return *own_stream;
  }
  if (!handle || handle == cudaStreamLegacy)
    return legacy_stream;
  Stream *stream = reinterpret_cast<Stream *>(handle);
  require(live_streams.count(stream), "the stream is destroyed, or was never created",
          cudaErrorInvalidResourceHandle);
  return *stream;
}

void destroy_stream(cudaStream_t handle) {
  require(live_streams.erase(reinterpret_cast<Stream *>(handle)),
          "the stream is destroyed, or was never created", cudaErrorInvalidResourceHandle);
}

void join(Clock &clock, const Clock &other) {
  for (auto [stream, time] : other)
    if (time > stream->completed)
      clock[stream] = std::max(clock[stream], time);
}

static bool blocks(const Stream &stream) { return !(stream.flags & cudaStreamNonBlocking); }

// The legacy stream waits for all the blocking ones, and each of those waits for it.
const Clock &history_of(Stream &stream) {
  if (&stream != &legacy_stream && blocks(stream))
    join(stream.clock, legacy_stream.clock);
  if (&stream == &legacy_stream)
    for (const Stream *other : busy_streams)
      if (other != &stream && blocks(*other))
        join(stream.clock, other->clock);
  return stream.clock;
}

OperationPtr enqueue(Stream &stream) {
  history_of(stream);
  OperationPtr operation = new_operation();
  operation->stream = &stream;
  operation->time = ++now;
  stream.clock[&stream] = now;
  busy_streams.insert(&stream);
  return operation;
}

void wait_for(Clock clock) {
  for (auto [stream, time] : clock) {
    stream->completed = std::max(stream->completed, time);
    auto last = stream->clock.find(stream);
    if (last == stream->clock.end() || last->second <= stream->completed) {
      stream->clock.clear();
      busy_streams.erase(stream);
    }
  }
  guard_all_again();
  flush_printed();
}

void wait_for_device() {
  Clock all;
  for (const Stream *stream : busy_streams)
    join(all, stream->clock);
  wait_for(all);
}

static bool comes_before(const Operation &earlier, const Operation &later) {
  auto known = later.stream->clock.find(earlier.stream);
  return known != later.stream->clock.end() && known->second >= earlier.time;
}

void add_range(Footprint &footprint, const Range &range) {
  Range *last = footprint.empty() ? nullptr : &footprint.back();
  if (last && last->end == range.start && last->site == range.site && last->writes == range.writes)
    last->end = range.end;
  else
    footprint.push_back(range);
}

std::optional<Conflict> find_conflict(const Footprint &first, const Footprint &second,
                                      bool is_strict) {
  for (auto a = first.begin(), b = second.begin(); a != first.end() && b != second.end();) {
    bool is_excused = (a->is_strong && b->is_strong) || a->is_inexact || b->is_inexact;
    if (a->start < b->end && b->start < a->end && (a->writes || b->writes) &&
        (is_strict || !is_excused))
      return Conflict{*a, *b};
    if (a->end < b->end)
      a++;
    else
      b++;
  }
  return {};
}

void record_use(Allocation &allocation, Use use) {
  std::erase_if(allocation.uses, [](const Use &old) { return old.operation->is_complete(); });
  // To wait for the latest would mostly be to wait for the others too.
  for (auto old = allocation.uses.rbegin(); old != allocation.uses.rend(); old++) {
    if (comes_before(*old->operation, *use.operation))
      continue;
    std::optional<Conflict> conflict = find_conflict(old->footprint, use.footprint, false);
    if (!conflict)
      continue;
    report({.kind = STREAM_RACE,
            .accessor = {use.operation, conflict->second.site, conflict->second.writes},
            .other = {old->operation, conflict->first.site, conflict->first.writes},
            .allocation = &allocation,
            .offset = i64(std::max(conflict->first.start, conflict->second.start))});
    break;
  }
  if (allocation.uses.size() == MOST_USES)
    allocation.uses.pop_front();
  allocation.uses.push_back(std::move(use));
}

} // namespace irsift
