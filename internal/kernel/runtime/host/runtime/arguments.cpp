// Makes the arguments of a call, as package host has encoded them.

#include <sys/mman.h>

#include "driver.h"

namespace irsift {

// Nothing checks the host's accesses to its own memory, so a small overrun must do no harm.
constexpr u64 HOST_SLACK = 1 << 20;

static void repeat(u8 *memory, u64 period, u64 size) {
  for (u64 done = period; period > 0 && done < size; done *= 2)
    memcpy(memory + done, memory, std::min(done, size - done));
}

void Arguments::read_object(Reply &call, bool marks_unwritten) {
  bool is_on_host = call.number();
  u64 size = call.number();
  u64 filled = call.number(); // the rest is zero
  Numbers sort = Numbers(call.number());
  int type = call.number();
  u64 element_size = call.number();
  std::string_view content = call.view();

  Allocation *allocation = is_on_host ? nullptr : &allocate(DEVICE_MEMORY, size);
  u8 *memory = allocation ? allocation->base : static_cast<u8 *>(reserve(size + HOST_SLACK));
  objects.push_back({memory, size, allocation});
  if (content.empty()) {
    memset(memory, UNWRITTEN_BYTE, marks_unwritten && size <= LARGEST_TOLD_OUTPUT ? size : 0);
    return;
  }
  if (allocation)
    allocation->initialised.set(0, size);
  if (sort == RAW_BYTES) {
    repeat(memory, content.copy(reinterpret_cast<char *>(memory), filled), filled);
    return;
  }
  u64 count = std::min<u64>(content.size() / sizeof(i64), filled / element_size);
  convert_numbers(memory, type, content.substr(0, count * sizeof(i64)), sort);
  repeat(memory, count * element_size, filled);
}

void Arguments::relocate(Reply &call, u8 *memory) const {
  for (u64 count = call.number(); count > 0; count--) {
    u8 *place = memory + call.number();
    u64 pointer = objects[call.number()].address();
    pointer += call.number();
    memcpy(place, &pointer, sizeof pointer);
  }
}

static std::vector<int64_t> read_list(Reply &call) {
  std::vector<int64_t> list(call.number());
  for (int64_t &item : list)
    item = call.number();
  return list;
}

Argument Arguments::read_argument(Reply &call) {
  switch (Passing passing = Passing(call.number())) {
  case AS_BYTES: {
    const size_t alignment = 64;
    std::string_view bytes = call.view();
    Argument plain(aligned_alloc(alignment, (bytes.size() / alignment + 1) * alignment), free);
    bytes.copy(static_cast<char *>(plain.get()), bytes.size());
    relocate(call, static_cast<u8 *>(plain.get()));
    return plain;
  }
  case AS_STRING:
    return std::make_shared<std::string>(call.view());
  case AS_INT_VECTOR:
    return std::make_shared<std::vector<int64_t>>(read_list(call));
  case AS_INT_ARRAY_REF: {
    const std::vector<int64_t> &list = lists.emplace_back(read_list(call));
    return std::make_shared<std::pair<const int64_t *, size_t>>(list.data(), list.size());
  }
  default:
    u64 object = call.number();
    return new_tensor(passing, {.object = object < objects.size() ? &objects[object] : nullptr,
                                .type = int(call.number()),
                                .offset = i64(call.number()),
                                .sizes = read_list(call),
                                .strides = read_list(call)});
  }
}

Arguments::Arguments(Reply &call, bool marks_unwritten) {
  for (u64 count = call.number(); count > 0; count--)
    read_object(call, marks_unwritten);
  for (const Object &object : objects)
    relocate(call, object.memory);
  for (u64 count = call.number(); count > 0; count--)
    addresses.push_back(arguments.emplace_back(read_argument(call)).get());
}

Arguments::~Arguments() {
  static const OperationPtr caller = std::make_shared<Operation>(Operation{.call = "the caller"});
  arguments.clear();
  for (const Object &object : objects) {
    if (!object.allocation)
      munmap(object.memory, object.size + HOST_SLACK);
    else if (!object.allocation->freed)
      release(*object.allocation, caller);
  }
}

} // namespace irsift
