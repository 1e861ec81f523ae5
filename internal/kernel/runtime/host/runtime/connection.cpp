// Talks to irsift, over a socket that the environment names. Package host has the other side.

#include <dlfcn.h>
#include <link.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "host.h"

namespace irsift {

static int connection = -1;
static pid_t connected_process;
static Settings given_settings;

Message &Message::number(u64 value) {
  content.append(reinterpret_cast<const char *>(&value), sizeof value);
  return *this;
}

Message &Message::bytes(std::string_view text) {
  number(text.size()).content.append(text);
  return *this;
}

u64 Reply::number() {
  u64 value = 0;
  at += content.copy(reinterpret_cast<char *>(&value), sizeof value, at);
  return value;
}

std::string Reply::bytes() {
  u64 size = number();
  at += size;
  return content.substr(at - size, size);
}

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
  given_settings = {reply.number(), reply.number(), reply.number()};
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

// Each frame is a file, and an address that holds wherever that was loaded.
static void write_stack(Message &message, const Stack &stack) {
  message.number(stack.size());
  for (void *address : stack) {
    Dl_info info;
    link_map *file = nullptr;
    dladdr1(address, &info, reinterpret_cast<void **>(&file), RTLD_DL_LINKMAP);
    message.bytes(!file ? "" : *file->l_name ? file->l_name : own_executable());
    message.number(reinterpret_cast<u64>(address) - (file ? file->l_addr : 0));
  }
}

static void write_operation(Message &message, const OperationPtr &operation) {
  message.number(operation != nullptr);
  if (!operation)
    return;
  const std::vector<u8> &launch = operation->launch;
  message.bytes(operation->call).number(operation->stream ? operation->stream->number : 0);
  message.number(operation->kernel ? operation->kernel->number : 0);
  message.bytes({reinterpret_cast<const char *>(launch.data()), launch.size()});
  write_stack(message, operation->stack);
}

static void write_allocation(Message &message, const Allocation *allocation) {
  message.number(allocation != nullptr);
  if (!allocation)
    return;
  message.number(allocation->id).number(allocation->kind);
  message.number(allocation->address).number(allocation->size);
  write_operation(message, allocation->made);
  write_operation(message, allocation->freed);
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
  message.number(event.kind);
  for (const Accessor &accessor : {event.accessor, event.other}) {
    write_operation(message, accessor.operation);
    message.number(accessor.site).number(accessor.writes);
  }
  write_allocation(message, event.allocation);
  exchange(message.number(event.offset).number(event.size).bytes(event.text).value(event.fault));
}

void stop_unsupported(const std::string &why) {
  report({.kind = NOT_SUPPORTED,
          .accessor = {running_launch ? running_launch : new_operation()},
          .text = why});
  end_run();
}

} // namespace irsift
