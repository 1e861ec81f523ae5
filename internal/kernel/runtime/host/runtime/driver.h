// What the parts of the driver share.
#pragma once

#include <exception>

#include "call.h"
#include "host.h"

namespace irsift {

// An Object is memory that the driver has made for an argument.
struct Object {
  u8 *memory;
  u64 size;
  Allocation *allocation; // null for the host's own

  u64 address() const { return allocation ? allocation->address : reinterpret_cast<u64>(memory); }
};

// A TensorView is a tensor argument. Its offset and strides are in elements.
struct TensorView {
  const Object *object; // null if it is absent
  int type;
  i64 offset;
  std::vector<int64_t> sizes, strides;
};

// An Argument is a C++ object, and what destroys it.
using Argument = std::shared_ptr<void>;

// arguments.cpp
class Arguments {
public:
  Arguments(Reply &call, bool marks_unwritten);
  ~Arguments();
  Arguments(const Arguments &) = delete;

  std::vector<Object> objects;
  std::vector<void *> addresses; // of the arguments

private:
  void read_object(Reply &call, bool marks_unwritten);
  Argument read_argument(Reply &call);
  void relocate(Reply &call, u8 *memory) const;

  std::vector<Argument> arguments;
  std::deque<std::vector<int64_t>> lists;
};

// feedback.cpp
void begin_feedback();
u32 count_taken(); // edges of the host
void note_comparison(i64 a, i64 b);
void take_library_edge(u64 edge);
void note_kernel_features(const Kernel &kernel, const u32 *features);
void forget_seen_features();
void see_feature(u64 feature);
// Returns the features of the call, or only those that are not yet seen.
std::vector<u64> collect_features(Ending ending, bool only_new);
// Writes the operands of the last unequal comparisons, the latest first.
void write_comparisons(Message &message, u64 most);

// torch.cpp, which is linked only if the launchers use PyTorch.
[[gnu::weak]] void convert_numbers(u8 *to, int type, std::string_view numbers, Numbers sort);
[[gnu::weak]] Argument new_tensor(Passing passing, const TensorView &view);
// Checks and destroys a launcher's result. With a message, it writes each tensor there.
[[gnu::weak]] void take_tensors(Passing passing, u64 count, void *result, Message *outputs);
// Turns an error about a tensor's type into the comparison that has failed.
[[gnu::weak]] void learn_from(const std::exception &error);
[[gnu::weak]] const char *message_of(const std::exception &error);

} // namespace irsift
