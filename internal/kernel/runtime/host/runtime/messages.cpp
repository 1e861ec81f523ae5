// The form of messages and replies. Package host has the other side.

#include <dlfcn.h>
#include <link.h>

#include "host.h"

namespace irsift {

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

std::string_view Reply::view() {
  u64 size = number();
  at += size;
  return std::string_view(content).substr(at - size, size);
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

void write_operation(Message &message, const OperationPtr &operation) {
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

void write_event(Message &message, const Event &event) {
  message.number(event.kind);
  for (const Accessor &accessor : {event.accessor, event.other}) {
    write_operation(message, accessor.operation);
    message.number(accessor.site).number(accessor.writes);
  }
  write_allocation(message, event.allocation);
  message.number(event.offset).number(event.size).bytes(event.text).value(event.fault);
}

void stop_unsupported(const std::string &why) {
  report({.kind = NOT_SUPPORTED,
          .accessor = {running_launch ? running_launch : new_operation()},
          .text = why});
  end_run();
}

} // namespace irsift
