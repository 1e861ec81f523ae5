// What the parts of the runtime share. One mutex guards all of it.
#pragma once

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstring>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <cuda_runtime_api.h>

#include "hosted.h"
#include "protocol.h"

namespace irsift {

constexpr u64 MEMORY_BYTES = 16ull << 30;

using Stack = std::vector<void *>; // return addresses, the innermost first
using Footprint = std::vector<Range>;

// A Module is the device code of one source file.
struct Module {
  // This is what package host has clang embed. The rest of it is for irsift alone.
  struct Header {
    u64 size;
    u32 capability, is_relocatable;
  };
  const Header *image;
  std::optional<u64> number;            // that irsift knows it by, once it is loaded
  std::map<std::string, u32> variables; // their ids, by symbol
};

struct Kernel {
  u64 number;
  std::string unsupported; // why, if it is
  struct Parameter {
    u64 offset, size;
  };
  std::vector<Parameter> parameters;
  u64 parameter_bytes, most_threads, static_shared_bytes;
  u32 capability;
  std::optional<u64> dynamic_shared_limit;

  std::string library;
  std::vector<void (*)(Request *)> entries; // of a copy of the library for each thread of the host

  // What its launches have shown.
  u64 launches = 0, unexamined = 0;
  std::vector<u8> reached; // for each edge
  double work_per_thread = 0;
  u64 work = 0, examined_work = 0;
  std::set<u64> examined_garbage;
  bool must_run_whole = false, has_race = false;
};

// A Clock has, for some streams, the last of their operations that something comes after.
struct Stream;
using Clock = std::map<Stream *, u64>;

struct Stream {
  u64 number;
  unsigned flags = 0;
  int priority = 0;
  Clock clock;
  u64 completed = 0; // the last operation that the host has waited for
  std::map<cudaStreamAttrID, cudaStreamAttrValue> attributes;
};

// An Operation is a call that uses memory.
struct Operation {
  const char *call;
  Stack stack;
  const Kernel *kernel = nullptr;
  std::vector<u8> launch; // a Launch and its parameters
  dim3 cluster;
  Stream *stream = nullptr;
  u64 time = 0;

  bool is_complete() const { return !stream || time <= stream->completed; }
};
using OperationPtr = std::shared_ptr<Operation>;

struct Use {
  OperationPtr operation;
  Footprint footprint;
};

// What comes from calloc takes no memory until it is touched.
struct Free {
  void operator()(void *memory) const { free(memory); }
};

// Which bytes of an allocation have been written.
class Initialised {
public:
  void clear(u64 size);
  void set(u64 start, u64 end);
  // Sets those that another has set. What was written stays so, which can only hide a bug.
  void copy(u64 to, const Initialised &source, u64 from, u64 size);
  // Returns the first byte in the range that is not, or else its end.
  u64 first_missing(u64 start, u64 end) const;
  const u64 *bitmap() const { return bits.get(); }
  u64 count_missing() const { return missing; }

private:
  std::unique_ptr<u64[], Free> bits; // null if all are
  u64 size = 0, missing = 0;
};

struct Allocation {
  u32 id;
  MemoryKind kind;
  u8 *base;
  u64 size;
  u64 address; // that the program has
  unsigned flags = 0;
  OperationPtr made, freed;
  Initialised initialised;
  std::deque<Use> uses; // that may be in flight

  struct Span {
    u64 start, end;
    bool is_readable;
  };
  std::vector<Span> guarded;
  std::unique_ptr<std::atomic<u64>[], Free> saved; // journal.cpp's mark on each chunk

  bool is_host_memory() const { return kind != DEVICE_MEMORY && kind != VARIABLE_MEMORY; }
};

// An Accessor is one side of an event.
struct Accessor {
  OperationPtr operation;
  u32 site = 0;
  bool writes = false;
};

struct Event {
  EventKind kind;
  Accessor accessor, other;
  const Allocation *allocation = nullptr;
  i64 offset = 0;
  u64 size = 0;
  std::string text;
  Fault fault{};
};

// arrays.cpp
constexpr u64 LONGEST_TEXTURE = 1 << 17, LONGEST_LINEAR_TEXTURE = 1 << 28;
struct Array {
  cudaPitchedPtr memory;
  cudaChannelFormatDesc format;
  cudaExtent extent;
  unsigned flags;
  void *next_level; // of a mipmap
};
const Array &array_of(const void *handle);
u64 texel_bytes(const cudaChannelFormatDesc &format);

// calls.cpp
extern std::recursive_mutex mutex;
// An Error ends a call. With a reason, it is the program's mistake.
struct Error {
  cudaError_t code;
  std::string reason;
};
void require(bool condition, const char *otherwise, cudaError_t code = cudaErrorInvalidValue);
// Describes the running call.
OperationPtr new_operation();
// Makes an error that of all later calls, as a fault on a GPU does.
void set_sticky_error(cudaError_t code);
// Notes a rejected launch whose error the program can only see by asking.
void expect_error_check(Event rejection);
void report_unchecked_error();
void forget_errors();

// copies.cpp
// A Region is one side of a copy.
struct Region {
  u64 address;
  u64 pitch = 0, slice_pitch = 0;
  Allocation *allocation = nullptr; // null for pageable memory

  bool is_device_memory() const { return allocation && !allocation->is_host_memory(); }
  u64 offset() const { return address - allocation->address; }
  u8 *memory() const {
    return allocation ? allocation->base + offset() : reinterpret_cast<u8 *>(address);
  }
  u64 row_at(u64 y, u64 z) const { return z * slice_pitch + y * pitch; }
};
Region region_at(const void *pointer, u64 pitch = 0);
Region region_in(const cudaPitchedPtr &whole, cudaPos at);
// A call that names no stream waits, unless it only touches device memory.
using Queue = std::optional<cudaStream_t>;
void copy_region(Region to, Region from, cudaExtent extent, cudaMemcpyKind kind, Queue queue);

// messages.cpp
class Message {
public:
  Message() = default; // a part of another
  explicit Message(MessageKind kind) { number(kind); }
  Message &number(u64 value);
  Message &bytes(std::string_view content);
  template <class T> Message &value(const T &plain) {
    return bytes({reinterpret_cast<const char *>(&plain), sizeof plain});
  }
  std::string content;
};

class Reply {
public:
  explicit Reply(std::string content) : content(std::move(content)) {}
  u64 number();
  bool is_empty() const { return content.empty(); }
  std::string_view view();
  std::string bytes() { return std::string(view()); }

private:
  std::string content;
  size_t at = 0;
};

void write_operation(Message &message, const OperationPtr &operation);
void write_event(Message &message, const Event &event);
[[noreturn]] void stop_unsupported(const std::string &why);

// A program has these from connection.cpp, and launchers from driver.cpp.
struct Settings {
  u64 iteration_limit, seed, jobs;
  u32 schedule;
  u64 memory_bytes = MEMORY_BYTES;
  // A test case stops at its first fault, and runs only a sample of a huge grid.
  bool is_test_case = false;
  bool examines = false, skips_kernels = false; // of a test case
};
const Settings &settings();
Reply exchange(const Message &message);
bool is_forked();
void report(const Event &event);
void note_launch(Kernel &kernel, const Request &run);
// Ends the program, once its output is flushed, or else the test case.
[[noreturn]] void end_run();

// A test case may have huge buffers as long as it touches little of them.
constexpr u64 LARGEST_COPY = 16 << 20;
[[noreturn]] inline void abandon_as_too_large() { end_run(); }

// device.cpp
const cudaDeviceProp &properties();
int resident_blocks(const Kernel &kernel, int threads, size_t dynamic_shared_bytes);
u64 dynamic_shared_limit(const Kernel &kernel);

// execute.cpp
extern OperationPtr running_launch;
extern thread_local bool runs_kernel; // whether this thread is in its code
void execute(Kernel &kernel, const OperationPtr &operation);
void flush_printed();

// guard.cpp
// Makes the host fault where an operation that it has not waited for uses an allocation.
void guard(Allocation &allocation);
void unguard(Allocation &allocation);
void guard_all_again();
// Takes such a fault, and tells whether it was one.
bool take_guard_fault(u64 address, Stack stack);

// journal.cpp
// A Journal has the chunks of memory that a launch may have written, as they were before it.
class Journal {
public:
  void begin();
  void save(Allocation &allocation, u64 chunk); // which several threads may call at once
  void undo();
  // Exchanges them with the memory, which so goes between before the launch and after it.
  void swap();

private:
  struct Entry {
    u8 *address;
    u64 size;
    u8 content[CHUNK];
  };
  Entry *entries = nullptr;
  std::atomic<u64> count;
  u64 mark = 0;
};

// launch.cpp
void forget_configurations();

// memory.cpp
extern u64 allocated_bytes;
void *reserve(u64 bytes);
Allocation &allocate(MemoryKind kind, u64 size, void *registered = nullptr);
Allocation &add_variable(u32 id, u64 size);
void release(Allocation &allocation, OperationPtr by);
Allocation *allocation_with_id(u32 id);
// Returns the allocation that a pointer is in or near, which may be freed, or else null.
Allocation *allocation_at(u64 pointer);
std::vector<Allocation *> live_allocations();
u64 count_live_allocations();
// Lets the ids of freed allocations be used again at once, if none is live.
void forget_freed();

// memory_api.cpp
// Returns the pitch.
size_t allocate_rows(void **result, u64 width, u64 rows);
void free_device_memory(void *pointer);

// modules.cpp
Kernel &kernel_of(const void *stub);
Allocation &variable_of(const void *shadow);
u32 capability();
void send_counts(const Kernel &kernel);
void send_all_counts();
void reset_variables();

// process.cpp
extern const char *socket_name;

// signals.cpp
const char *own_executable();
extern bool keeps_stacks;
Stack current_stack();
Stack interrupted_stack(const mcontext_t &context);
// Describes the crash that a signal stands for, unless it only comes from a guard.
std::optional<Event> crash_of(int signal, const siginfo_t &info, const mcontext_t &registers);
using SignalHandler = void(int, siginfo_t *, void *);
void catch_signal(int signal, SignalHandler *handler);
void catch_faults(SignalHandler *handler);
bool catches_faults();

// streams.cpp
Stream &stream_of(cudaStream_t handle);
Stream &create_stream(unsigned flags, int priority);
void destroy_stream(cudaStream_t handle);
u64 count_streams(); // that the program has made
// Returns all that the next operation of a stream would come after.
const Clock &history_of(Stream &stream);
void join(Clock &clock, const Clock &other);
OperationPtr enqueue(Stream &stream);
// Appends a range, as part of the last if it can be.
void add_range(Footprint &footprint, const Range &range);
// Finds bytes that two footprints both have, and one writes. Unless it is strict, that leaves out
// atomics that meet, and reads that are not known exactly.
struct Conflict {
  Range first, second;
};
std::optional<Conflict> find_conflict(const Footprint &first, const Footprint &second,
                                      bool is_strict);
// Checks a use against those that may be in flight, and keeps it for later ones.
void record_use(Allocation &allocation, Use use);
void wait_for(Clock clock);
void wait_for_device();

// Runs the body of a function of the API, and returns its error.
cudaError_t run_call(const char *name, void (*body)(void *), void *closure);
template <class Body> cudaError_t call(const char *name, Body body) {
  return run_call(name, [](void *closure) { (*static_cast<Body *>(closure))(); }, &body);
}

// Stores a result through a pointer that the program has passed.
template <class T, class Value> void give(T *result, Value value) {
  require(result, "the pointer for its result is null");
  *result = static_cast<T>(value);
}

} // namespace irsift
