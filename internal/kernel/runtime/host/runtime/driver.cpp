// The driver calls launchers with the arguments that irsift sends, in the frames of package worker.
//
// One process makes many calls, so a call must not end it. A fault of a kernel makes the runtime
// return errors, as on a GPU. A crash or an exit jumps out of the launcher, whose memory then leaks
// until irsift starts another process.

#include <csetjmp>
#include <dlfcn.h>
#include <execinfo.h>
#include <malloc.h>
#include <thread>

#include "runtime.cpp"

#include "arguments.cpp"
#include "feedback.cpp"

namespace irsift {

enum { REQUESTS = 3, REPLIES = 4 };

// In loop iterations, as the work of a kernel is.
constexpr u64 LAUNCH_WORK = 256;
constexpr u64 MOST_WORK_FACTOR = 16; // of a call, to the iteration limit

// A Call is what the running one has done so far.
struct Call {
  u64 options;
  std::optional<Ending> ending; // if it is already decided
  std::string rejection;
  u64 launches = 0, work = 0;
  bool was_sampled = false;
  std::set<u64> kernels; // by number
  u64 event_count = 0;
  Message events, launch_list, results;
  std::string lacked_kernel; // the message that has asked for it
};

static Call current;
static Settings call_settings{.jobs = 1, .memory_bytes = 256ull << 30, .is_test_case = true};
static sigjmp_buf way_out;
static bool is_in_launcher;
static std::thread::id main_thread;
static std::set<std::string> lacked_kernels; // which irsift need not be asked for again

const Settings &settings() { return call_settings; }
bool is_forked() { return false; }

static void end_as(Ending ending) { current.ending = current.ending.value_or(ending); }

[[noreturn]] static void leave_launcher(Ending ending) {
  if (!is_in_launcher || std::this_thread::get_id() != main_thread)
    _exit(EXIT_FAILURE);
  end_as(ending);
  siglongjmp(way_out, 1);
}

void end_run() { leave_launcher(CALL_ABANDONED); }

template <class Transfer> static void transfer_frame(char *bytes, u64 size, Transfer transfer) {
  for (ssize_t done; size > 0; bytes += done, size -= done)
    if ((done = transfer(bytes, size)) <= 0)
      _exit(EXIT_SUCCESS); // irsift has gone
}

static Reply send_frame(const std::string &content) {
  auto send = [](char *bytes, u64 size) { return write(REPLIES, bytes, size); };
  auto receive = [](char *bytes, u64 size) { return read(REQUESTS, bytes, size); };
  u32 size = content.size();
  std::string frame = std::string(reinterpret_cast<char *>(&size), sizeof size) + content;
  transfer_frame(frame.data(), frame.size(), send);
  transfer_frame(reinterpret_cast<char *>(&size), sizeof size, receive);
  frame.resize(size);
  transfer_frame(frame.data(), size, receive);
  return Reply(std::move(frame));
}

// The reply is empty if irsift has not built the kernel that is asked for.
Reply exchange(const Message &message) {
  if (!lacked_kernels.count(message.content)) {
    Reply reply = send_frame(message.content);
    if (!reply.is_empty())
      return reply;
    lacked_kernels.insert(message.content);
  }
  if (!current.ending)
    current.lacked_kernel = message.content;
  end_as(CALL_LACKS_KERNEL);
  set_sticky_error(cudaErrorInvalidDeviceFunction);
  return Reply("");
}

// Blocks that did not run have left their outputs unwritten, which only arithmetic does not mind.
static bool may_come_from_sampling(const Event &event) {
  return current.was_sampled && event.kind != IGNORED_LAUNCH_ERROR &&
         event.fault.kind != INTEGER_OVERFLOW;
}

void report(const Event &event) {
  const u64 most_events = 4;
  if (current.ending || current.event_count == most_events || may_come_from_sampling(event))
    return;
  current.event_count++;
  write_event(current.events, event);
}

void note_launch(Kernel &kernel, const Request &run) {
  const u64 most_told = 64;
  if (current.launches++ < most_told && current.options & TELL_ALL)
    write_operation(current.launch_list, running_launch);
  current.kernels.insert(kernel.number);
  if (run.features)
    note_kernel_features(kernel, run.features);
  if (run.fault.kind)
    end_as(current.was_sampled && run.fault.kind != INTEGER_OVERFLOW ? CALL_ABANDONED
                                                                     : CALL_FAULTED);
  current.was_sampled |= run.was_sampled;
  current.work += run.work + LAUNCH_WORK;
  if (current.work > MOST_WORK_FACTOR * call_settings.iteration_limit && !run.fault.kind)
    end_run(); // a launcher that loops over launches
}

static void on_fault(int signal, siginfo_t *info, void *context) {
  std::optional<Event> crash =
      crash_of(signal, *info, static_cast<ucontext_t *>(context)->uc_mcontext);
  if (!crash)
    return;
  if (!is_in_launcher) {
    void *frames[32];
    backtrace_symbols_fd(frames, backtrace(frames, std::size(frames)), STDERR_FILENO);
    std::signal(signal, SIG_DFL);
    return;
  }
  report(*crash);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  leave_launcher(CALL_FAULTED);
}

static void reject(const std::string &why) {
  if (!current.ending && current.options & TELL_ALL)
    current.rejection = why;
  end_as(CALL_REJECTED);
}

// A Thunk is what package hostcode makes for a function.
using Thunk = void(void **arguments, void *result);

static Thunk *thunk_named(std::string_view name) {
  static std::map<std::string, void *, std::less<>> thunks;
  auto found = thunks.find(name);
  if (found == thunks.end())
    found = thunks.emplace(name, dlsym(RTLD_DEFAULT, std::string(name).c_str())).first;
  return reinterpret_cast<Thunk *>(found->second);
}

// A Callee is a function, and how it gives its result.
struct Callee {
  Thunk *thunk;
  Passing result;
  u64 result_count; // of a tuple
  bool must_launch;
};

static void call_and_catch(const Callee &callee, Arguments &arguments) {
  alignas(64) static char result[1 << 16];
  try {
    callee.thunk(arguments.addresses.data(), result);
    if (callee.result == AS_ERROR && *reinterpret_cast<cudaError_t *>(result) != cudaSuccess)
      reject(std::string("it returns ") +
             cudaGetErrorName(*reinterpret_cast<cudaError_t *>(result)));
    report_unchecked_error();
    if (callee.result != AS_BYTES && callee.result != AS_ERROR)
      take_tensors(callee.result, callee.result_count, result,
                   current.options & TELL_OUTPUTS ? &current.results : nullptr);
  } catch (const std::exception &error) {
    if (learn_from)
      learn_from(error);
    reject(message_of ? message_of(error) : error.what());
  } catch (...) {
    reject("it throws");
  }
}

static void call_guarded(const Callee &callee, Arguments &arguments) {
  is_in_launcher = true;
  if (sigsetjmp(way_out, false) == 0)
    call_and_catch(callee, arguments);
  else
    new (&mutex) std::recursive_mutex; // which the jump may have left locked
  is_in_launcher = false;
  running_launch = nullptr;
  runs_kernel = false;
  forget_configurations();
  forget_errors();
  wait_for_device();
  if (callee.must_launch && current.launches == 0)
    reject("it launches no kernel");
}

// What a launcher keeps for later calls is not new when the case runs again, and so is no leak.
static void report_leaks(const std::vector<Allocation *> &before) {
  for (Allocation *allocation : live_allocations()) {
    bool is_new = !std::binary_search(before.begin(), before.end(), allocation,
                                      [](Allocation *a, Allocation *b) { return a->id < b->id; });
    if (is_new && std::string_view(allocation->made->call).starts_with("cuda"))
      report({.kind = LEAK, .accessor = {allocation->made}, .allocation = allocation});
  }
}

// Makes a call, and returns what to tell of its arguments: their allocations, and their contents.
static Message make_call(Reply call) {
  current = Call{.options = call.number()};
  call_settings.schedule = call.number();
  call_settings.iteration_limit = call.number();
  call_settings.examines = current.options & EXAMINE_LAUNCHES;
  call_settings.skips_kernels = current.options & SKIP_KERNELS;
  keeps_stacks = current.options & TELL_STACKS;
  Callee callee{thunk_named(call.view()), Passing(call.number()), call.number(),
                bool(call.number())};
  forget_freed();
  Arguments arguments(call, current.options & TELL_OUTPUTS);
  bool finds_leaks = current.options & EXAMINE_LAUNCHES;
  std::vector<Allocation *> before = finds_leaks ? live_allocations() : std::vector<Allocation *>();
  begin_feedback();
  call_guarded(callee, arguments);
  if (finds_leaks)
    report_leaks(before);
  end_as(call_settings.skips_kernels ? CALL_SKIPS_KERNELS : CALL_FINISHED);

  Message objects;
  if (current.event_count == 0 && !(current.options & TELL_OUTPUTS))
    return objects;
  for (const Object &object : arguments.objects) {
    bool is_freed = object.allocation && object.allocation->freed;
    bool is_told =
        current.options & TELL_OUTPUTS && object.size <= LARGEST_TOLD_OUTPUT && !is_freed;
    objects.number(object.allocation ? object.allocation->id : 0);
    objects.bytes({reinterpret_cast<char *>(object.memory), is_told ? object.size : 0});
  }
  return objects;
}

static void serve_call(std::string_view call, Message &reply) {
  Message objects = make_call(Reply(std::string(call)));
  bool tells_all = current.options & TELL_ALL;
  std::vector<u64> features = collect_features(*current.ending, !tells_all);
  // What only a process's first call does, such as to initialise statics, is not the case's doing.
  if (!tells_all && (!features.empty() || current.options & EXAMINE_LAUNCHES)) {
    objects = make_call(Reply(std::string(call)));
    features = collect_features(*current.ending, true);
    std::for_each(features.begin(), features.end(), see_feature);
  }
  reply.number(*current.ending)
      .number(current.work)
      .number(current.was_sampled)
      .number(count_taken());
  reply.bytes(current.rejection).bytes(current.lacked_kernel).number(current.kernels.size());
  for (u64 kernel : current.kernels)
    reply.number(kernel);
  reply.number(features.size());
  for (u64 feature : features)
    reply.number(feature);
  const u64 few = 12, all = -1;
  write_comparisons(reply, !features.empty() ? all : current.ending == CALL_REJECTED ? few : 0);
  for (const Message *part : {&current.events, &current.launch_list, &objects, &current.results})
    reply.bytes(part->content);
}

static Message serve(Reply request) {
  if (request.number()) { // another unit of work begins
    forget_seen_features();
    lacked_kernels.clear();
    for (u64 count = request.number(); count > 0; count--)
      see_feature(request.number());
  }
  Message reply(CALLS_DONE);
  for (u64 count = request.number(); count > 0; count--)
    serve_call(request.view(), reply);
  const u64 most_left = 4096;
  bool is_worn_out = count_live_allocations() > most_left || count_streams() > most_left ||
                     allocated_bytes > MEMORY_BYTES / 16;
  return reply.number(is_worn_out);
}

// The launchers' code calls this for exit, abort and a failed assert.
extern "C" [[noreturn]] void irsift_exit() {
  reject("it exits, aborts or fails an assertion");
  leave_launcher(CALL_REJECTED);
}

// Files that a launcher writes must not land among the user's.
[[gnu::constructor(101)]] static void leave_working_folder() {
  char path[] = P_tmpdir "/irsift-XXXXXX";
  if (!mkdtemp(path) || chdir(path) || rmdir(path))
    std::ignore = chdir("/proc");
}

} // namespace irsift

int main() {
  using namespace irsift;
  // Memory that goes back to the system after each call would fault again in the next.
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  mallopt(M_MXFAST, 0); // or small blocks are merged again whenever a large one is freed
  main_thread = std::this_thread::get_id();
  catch_faults(on_fault);
  for (Reply request = send_frame("irsift worker 1");;)
    request = send_frame(serve(std::move(request)).content);
}
