// A program talks to irsift over a socket that the environment names. Package host has the other
// side.

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "host.h"

namespace irsift {

static int connection = -1;
static pid_t connected_process;
static Settings given_settings;

[[noreturn]] static void give_up() {
  fflush(nullptr);
  _exit(EXIT_FAILURE);
}

void end_run() {
  send_all_counts();
  give_up();
}

// If irsift has gone, it has said why.
template <class Transfer> static void transfer_all(u64 size, Transfer transfer) {
  for (u64 done = 0; done < size;) {
    ssize_t more = transfer(done);
    if (more <= 0 && (more == 0 || errno != EINTR))
      give_up();
    done += std::max<ssize_t>(more, 0);
  }
}

static std::string receive(u64 size) {
  std::string content(size, 0);
  transfer_all(size, [&](u64 done) { return read(connection, &content[done], size - done); });
  return content;
}

static Reply send_and_receive(const Message &message) {
  u64 size = message.content.size();
  std::string frame = std::string(reinterpret_cast<char *>(&size), sizeof size) + message.content;
  transfer_all(frame.size(), [&](u64 done) {
    return send(connection, &frame[done], frame.size() - done, MSG_NOSIGNAL);
  });
  return Reply(receive(Reply(receive(sizeof size)).number()));
}

static void connect_to_irsift() {
  sockaddr_un address{.sun_family = AF_UNIX}; // whose first byte is zero, so that it is no file
  std::string name = socket_name;
  size_t length = name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
  connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  connected_process = getpid();
  if (connect(connection, reinterpret_cast<sockaddr *>(&address),
              offsetof(sockaddr_un, sun_path) + 1 + length)) {
    perror("cannot reach the irsift that runs this program");
    give_up();
  }
  Reply reply = send_and_receive(Message(HELLO).number(PROTOCOL_VERSION));
  given_settings = {
      .iteration_limit = reply.number(), .seed = reply.number(), .jobs = reply.number()};
  // Blocks and threads start in their order, which is what programs have met on a GPU. The seed
  // picks the garbage and the other schedules.
  given_settings.schedule = given_settings.seed << 20 | 1 << 16;
}

bool is_forked() { return connection >= 0 && connected_process != getpid(); }

const Settings &settings() {
  if (connection < 0)
    connect_to_irsift();
  return given_settings;
}

Reply exchange(const Message &message) {
  if (is_forked()) {
    connect_to_irsift();
    stop_unsupported("it uses CUDA after a fork, in a process whose parent had used it");
  }
  settings();
  return send_and_receive(message);
}

// A loop may repeat an event millions of times, and irsift needs it once.
static bool is_new(const Event &event) {
  static std::set<std::string> seen;
  Message key(REPORT_EVENT);
  key.number(event.kind).number(event.fault.kind).number(event.fault.actor.site);
  for (const Accessor &accessor : {event.accessor, event.other}) {
    key.number(accessor.site);
    if (accessor.operation) {
      key.value(accessor.operation->kernel);
      for (void *address : accessor.operation->stack)
        key.value(address);
    }
  }
  return seen.insert(key.content).second;
}

void report(const Event &event) {
  if (!is_new(event))
    return;
  Message message(REPORT_EVENT);
  write_event(message, event);
  exchange(message);
}

// The program may yet be killed, so irsift hears of its launches from time to time.
void note_launch(Kernel &kernel, const Request &run) {
  bool has_grown = false;
  for (size_t edge = 0; !run.fault.kind && edge < kernel.reached.size(); edge++)
    has_grown |= run.features[edge] && !std::exchange(kernel.reached[edge], true);
  if (has_grown || (kernel.launches & (kernel.launches - 1)) == 0)
    send_counts(kernel);
}

} // namespace irsift
