// The host's call stacks, and its crashes.

#include <climits>
#include <execinfo.h>
#include <unistd.h>

#include "host.h"

namespace irsift {

const char *own_executable() {
  static char path[PATH_MAX];
  if (!*path && readlink("/proc/self/exe", path, sizeof path - 1) < 0)
    return "";
  return path;
}

bool keeps_stacks = true;

Stack current_stack() {
  if (!keeps_stacks)
    return {};
  void *frames[48];
  return Stack(frames, frames + backtrace(frames, std::size(frames)));
}

// Returns the stack of the code that a signal has interrupted.
Stack interrupted_stack(const mcontext_t &context) {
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

std::optional<Event> crash_of(int signal, const siginfo_t &info, const mcontext_t &registers) {
  if (runs_kernel) // as when it calls through a pointer that another kernel made
    stop_unsupported(std::string("irsift's code for it crashed with SIG") + sigabbrev_np(signal));
  std::lock_guard lock(mutex);
  u64 address = faulting_address(info, registers);
  Stack stack = interrupted_stack(registers);
  if (signal == SIGSEGV && take_guard_fault(address, stack))
    return {};
  Event event{.kind = HOST_CRASH, .text = std::string("SIG") + sigabbrev_np(signal)};
  event.accessor.operation = std::make_shared<Operation>(Operation{.call = "", .stack = stack});
  if (signal == SIGSEGV || signal == SIGBUS)
    event.allocation = allocation_at(address);
  if (event.allocation)
    event.offset = address - event.allocation->address;
  return event;
}

static SignalHandler *fault_handler;

bool catches_faults() {
  struct sigaction action;
  return sigaction(SIGSEGV, nullptr, &action) == 0 && action.sa_sigaction == fault_handler;
}

void catch_signal(int signal, SignalHandler *handler) {
  struct sigaction action{};
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  action.sa_sigaction = handler;
  sigaction(signal, &action, nullptr);
}

void catch_faults(SignalHandler *handler) {
  current_stack(); // whose first call loads the unwinder, which a signal's handler must not do
  const size_t size = 1 << 20; // for when the stack has overflowed
  stack_t other_stack{.ss_sp = reserve(size), .ss_size = size};
  sigaltstack(&other_stack, nullptr);
  fault_handler = handler;
  for (int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT})
    catch_signal(signal, handler);
}

} // namespace irsift
