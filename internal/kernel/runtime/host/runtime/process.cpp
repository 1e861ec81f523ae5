// How the program starts and ends, and the signals that it gets.

#include <unistd.h>

#include "host.h"

// The link defines it.
extern "C" const char irsift_executable[];

namespace irsift {

const char *socket_name;

// A fault comes from the program's own instruction, so the runtime is in no half-done state. If
// the heap is, this may fail too, and the program then dies with nothing reported.
static void on_fault(int signal, siginfo_t *info, void *context) {
  const mcontext_t &registers = static_cast<ucontext_t *>(context)->uc_mcontext;
  unsigned programs_alarm = alarm(20); // in case it has crashed inside malloc, and holds its lock
  std::optional<Event> crash = crash_of(signal, *info, registers);
  if (!crash) {
    alarm(programs_alarm);
    return;
  }
  std::signal(signal, SIG_DFL);
  if (!is_forked()) {
    std::lock_guard lock(mutex);
    report_unchecked_error();
    report(*crash);
    send_all_counts();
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
  catch_faults(on_fault);
  catch_signal(SIGXCPU, on_time_up);
  atexit(on_exit);
}

} // namespace irsift
