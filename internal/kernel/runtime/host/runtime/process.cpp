// How the program starts and ends, and the signals that it gets.

#include <climits>
#include <csignal>
#include <execinfo.h>
#include <sys/ucontext.h>
#include <unistd.h>

#include "host.h"

// The link defines it.
extern "C" const char irsift_executable[];

namespace irsift {

const char *socket_name;

const char *own_executable() {
  static char path[PATH_MAX];
  if (!*path && readlink("/proc/self/exe", path, sizeof path - 1) < 0)
    return "";
  return path;
}

Stack current_stack() {
  void *frames[48];
  return Stack(frames, frames + backtrace(frames, std::size(frames)));
}

// Returns the stack of the code that a signal has interrupted.
static Stack interrupted_stack(const mcontext_t &context) {
#if defined(__x86_64__)
  char *instruction = reinterpret_cast<char *>(context.gregs[REG_RIP]);
#else
  char *instruction = reinterpret_cast<char *>(context.pc);
#endif
  Stack stack = current_stack();
  auto first = std::find(stack.begin(), stack.end(), instruction);
  if (first != stack.end())
    *first = instruction + 1; // as a return address would be
  return first == stack.end() ? stack : Stack(first, stack.end());
}

static bool is_inside(u64 pointer) {
  const Allocation *allocation = allocation_at(pointer);
  return allocation && pointer - allocation->address < allocation->size;
}

// A device pointer is no address at all to an x86, which then does not say what it was.
static u64 faulting_address(const siginfo_t &info, [[maybe_unused]] const mcontext_t &context) {
#if defined(__x86_64__)
  for (int i = 0; info.si_code == SI_KERNEL && i < REG_RIP; i++)
    if (u64 value = context.gregs[i]; value >> POINTER_SHIFT && is_inside(value))
      return value;
#endif
  return reinterpret_cast<u64>(info.si_addr);
}

static void report_crash(int signal, u64 address, Stack stack) {
  Event event{.kind = HOST_CRASH, .text = std::string("SIG") + sigabbrev_np(signal)};
  event.accessor.operation = std::make_shared<Operation>(Operation{.call = "", .stack = stack});
  if (signal == SIGSEGV || signal == SIGBUS)
    event.allocation = allocation_at(address);
  if (event.allocation)
    event.offset = address - event.allocation->address;
  report_unchecked_error();
  report(event);
  send_all_counts();
}

// A fault comes from the program's own instruction, so the runtime is in no half-done state. If
// the heap is, this may fail too, and the program then dies with nothing reported.
static void on_fault(int signal, siginfo_t *info, void *context) {
  const mcontext_t &registers = static_cast<ucontext_t *>(context)->uc_mcontext;
  if (runs_kernel) // as when it calls through a pointer that another kernel made
    stop_unsupported(std::string("irsift's code for it crashed with SIG") + sigabbrev_np(signal));
  std::lock_guard lock(mutex);
  u64 address = faulting_address(*info, registers);
  if (signal == SIGSEGV && take_guard_fault(address, interrupted_stack(registers)))
    return;
  std::signal(signal, SIG_DFL);
  if (!is_forked()) {
    alarm(20); // in case it has crashed inside malloc, and holds its lock
    report_crash(signal, address, interrupted_stack(registers));
    fflush(nullptr);
  }
  raise(signal);
}

// irsift sends this when --time is up, and kills the program soon after.
static void on_time_up(int, siginfo_t *, void *context) {
  Stack stack = interrupted_stack(static_cast<ucontext_t *>(context)->uc_mcontext);
  OperationPtr host = std::make_shared<Operation>(Operation{.call = "", .stack = stack});
  report({.kind = OUT_OF_TIME, .accessor = {running_launch ? running_launch : host}});
  end_run();
}

bool catches_faults() {
  struct sigaction action;
  return sigaction(SIGSEGV, nullptr, &action) == 0 && action.sa_sigaction == on_fault;
}

static void catch_signals() {
  const size_t size = 1 << 20; // for when the stack has overflowed
  stack_t other_stack{.ss_sp = reserve(size), .ss_size = size};
  sigaltstack(&other_stack, nullptr);
  struct sigaction action{};
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  action.sa_sigaction = on_fault;
  for (int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT})
    sigaction(signal, &action, nullptr);
  action.sa_sigaction = on_time_up;
  sigaction(SIGXCPU, &action, nullptr);
}

// A program that is started by itself has irsift start it again.
[[noreturn]] static void start_irsift(int count, char **arguments) {
  std::vector<const char *> command = {"irsift",       "kernel",         "run",
                                       "--as-program", own_executable(), "--"};
  command.insert(command.end(), arguments + std::min(count, 1), arguments + count + 1);
  char **words = const_cast<char **>(command.data());
  execv(irsift_executable, words);
  execvp("irsift", words);
  fprintf(stderr, "%s needs irsift to run, which is neither at %s nor on the PATH\n",
          own_executable(), irsift_executable);
  _exit(3);
}

// This comes after the destructors of the program's globals, which may free memory.
static void on_exit() {
  std::lock_guard lock(mutex);
  if (is_forked())
    return;
  settings(); // so that irsift hears of a program that has had nothing to say
  flush_printed();
  report_unchecked_error();
  for (const Allocation *allocation : live_allocations())
    if (allocation->kind != REGISTERED_MEMORY)
      report({.kind = LEAK, .accessor = {allocation->made}, .allocation = allocation});
  send_all_counts();
}

[[gnu::constructor(101)]] static void on_start(int count, char **arguments) {
  socket_name = getenv("IRSIFT_PROGRAM_SOCKET");
  if (!socket_name)
    start_irsift(count, arguments);
  current_stack(); // whose first call loads the unwinder, which a signal's handler must not do
  catch_signals();
  atexit(on_exit);
}

} // namespace irsift
