// PyTorch's CUDA back end, for a libtorch that has none, and the tensors of a call.
//
// A CUDA tensor's data is device memory of this runtime. ATen's own operators on such tensors run
// on the CPU, so only the launcher's kernels are tested. There is one device, and one stream.

#include <ATen/EmptyTensor.h>
#include <ATen/core/Tensor.h>
#include <ATen/detail/CUDAHooksInterface.h>
#include <ATen/native/CPUFallback.h>
#include <ATen/ops/_reshape_alias_native.h>
#include <ATen/ops/as_strided_native.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/unfold_native.h>
#include <ATen/ops/view_native.h>
#include <c10/cuda/CUDAFunctions.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/library.h>
#include <torch/version.h>

#include "driver.h"

namespace irsift {

static const c10::Device DEVICE(c10::kCUDA, 0);

struct DeviceAllocator final : c10::Allocator {
  static void free_memory(void *context) {
    std::lock_guard lock(mutex);
    OperationPtr operation = new_operation();
    operation->call = "PyTorch";
    if (auto *allocation = static_cast<Allocation *>(context); !allocation->freed)
      release(*allocation, operation);
  }

  c10::DataPtr allocate(size_t size) override {
    std::lock_guard lock(mutex);
    TORCH_CHECK(size <= settings().memory_bytes - allocated_bytes, "CUDA out of memory");
    if (size == 0)
      return {nullptr, DEVICE};
    Allocation &allocation = irsift::allocate(DEVICE_MEMORY, size);
    allocation.made->call = "PyTorch";
    return {reinterpret_cast<void *>(allocation.address), &allocation, free_memory, DEVICE};
  }

  void copy_data(void *to, const void *from, size_t size) const override {
    cudaMemcpy(to, from, size, cudaMemcpyDefault);
  }
};

static DeviceAllocator allocator;

struct DeviceGuard final : c10::impl::NoOpDeviceGuardImpl<c10::kCUDA> {
  c10::Device exchangeDevice(c10::Device) const override { return DEVICE; }
  c10::Device getDevice() const override { return DEVICE; }
  c10::Stream getStream(c10::Device) const noexcept override {
    return c10::Stream(c10::Stream::DEFAULT, DEVICE);
  }
};

// Returns a CPU tensor that shares a tensor's memory.
static at::Tensor on_cpu(const at::Tensor &tensor) {
  if (u64(tensor.numel()) > LARGEST_COPY / tensor.element_size())
    abandon_as_too_large();
  if (!tensor.is_cuda())
    return tensor;
  u64 address = reinterpret_cast<u64>(tensor.const_data_ptr());
  const Allocation *allocation = allocation_at(address);
  TORCH_CHECK(tensor.numel() == 0 || (allocation && !allocation->freed), "a tensor has no memory");
  u8 *memory = allocation ? allocation->base + (address - allocation->address) : nullptr;
  return at::from_blob(memory, tensor.sizes(), tensor.strides(),
                       tensor.options().device(c10::kCPU));
}

// An Extent is the bytes from a tensor's first element to its last.
struct Extent {
  Allocation *allocation;
  u64 start, end;
};

static std::optional<Extent> extent_of(const at::Tensor &tensor) {
  if (!tensor.defined() || !tensor.is_cuda() || tensor.numel() == 0)
    return {};
  u64 address = reinterpret_cast<u64>(tensor.const_data_ptr());
  Allocation *allocation = allocation_at(address);
  if (!allocation || allocation->freed)
    return {};
  u64 start = address - allocation->address;
  u64 size =
      at::detail::computeStorageNbytes(tensor.sizes(), tensor.strides(), tensor.element_size());
  return Extent{allocation, start, std::min(start + size, allocation->size)};
}

static at::Tensor &copy(at::Tensor &to, const at::Tensor &from, bool = false) {
  on_cpu(to).copy_(on_cpu(from));
  if (std::optional<Extent> extent = extent_of(to))
    extent->allocation->initialised.set(extent->start, extent->end);
  return to;
}

static at::Tensor copy_from(const at::Tensor &from, const at::Tensor &to, bool = false) {
  at::Tensor target = to;
  return copy(target, from);
}

static at::Tensor empty(at::IntArrayRef sizes, std::optional<at::ScalarType> type,
                        std::optional<at::Layout>, std::optional<at::Device>, std::optional<bool>,
                        std::optional<at::MemoryFormat> format) {
  return at::detail::empty_generic(sizes, &allocator, c10::DispatchKeySet(c10::DispatchKey::CUDA),
                                   c10::dtype_or_default(type), format);
}

static at::Tensor empty_strided(at::IntArrayRef sizes, at::IntArrayRef strides,
                                std::optional<at::ScalarType> type, std::optional<at::Layout>,
                                std::optional<at::Device>, std::optional<bool>) {
  return at::detail::empty_strided_generic(sizes, strides, &allocator,
                                           c10::DispatchKeySet(c10::DispatchKey::CUDA),
                                           c10::dtype_or_default(type));
}

static const at::Tensor &resize(const at::Tensor &tensor, at::IntArrayRef sizes,
                                std::optional<at::MemoryFormat> format = {}) {
  if (tensor.sizes() == sizes)
    return tensor;
  at::Tensor resized = empty(sizes, tensor.scalar_type(), {}, {}, {}, format);
  if (i64 kept = std::min(tensor.numel(), resized.numel()))
    copy_from(tensor.as_strided({kept}, {1}), resized.as_strided({kept}, {1}));
  tensor.unsafeGetTensorImpl()->set_storage_keep_dtype(resized.storage());
  tensor.unsafeGetTensorImpl()->set_sizes_and_strides(sizes, resized.strides(), 0);
  return tensor;
}

static at::Tensor copy_from_and_resize(const at::Tensor &from, const at::Tensor &to) {
  return copy_from(from, resize(to, from.sizes()));
}

static at::Tensor as_strided(const at::Tensor &tensor, at::IntArrayRef sizes,
                             at::IntArrayRef strides, std::optional<int64_t> offset) {
  return at::native::as_strided_tensorimpl(tensor, sizes, strides, offset);
}

static void run_on_cpu(const c10::OperatorHandle &op, torch::jit::Stack *stack) {
  at::native::cpu_fallback(op, stack);
}

TORCH_LIBRARY_IMPL(aten, CUDA, library) {
  library.impl("empty.memory_format", empty);
  library.impl("empty_strided", empty_strided);
  library.impl("resize_", resize);
  library.impl("copy_", copy);
  library.impl("_copy_from", copy_from);
  library.impl("_copy_from_and_resize", copy_from_and_resize);
  library.impl("as_strided", as_strided);
  library.impl("view", at::native::view);
  library.impl("_reshape_alias", at::native::_reshape_alias);
  library.impl("unfold", at::native::unfold);
}

TORCH_LIBRARY_IMPL(_, CUDA, library) {
  library.fallback(torch::CppFunction::makeFromBoxedFunction<run_on_cpu>());
}

[[gnu::constructor]] static void register_device() {
  static DeviceGuard guard;
  static c10::impl::DeviceGuardImplRegistrar registrar(c10::kCUDA, &guard);
  c10::SetAllocator(c10::kCUDA, &allocator);
  // Reasons for a rejection must be cheap, and the process has one core.
  c10::SetStackTraceFetcher([] { return std::string(); });
  setenv("OMP_NUM_THREADS", "1", true);
}

template <class Element, class Number> static void convert(u8 *to, std::string_view numbers) {
  for (size_t at = 0; at < numbers.size(); at += sizeof(Number), to += sizeof(Element)) {
    Number number;
    memcpy(&number, &numbers[at], sizeof number);
    Element element;
    if constexpr (!std::is_integral_v<Element>)
      element = Element(std::conditional_t<std::is_same_v<Element, double>, double, float>(number));
    else if constexpr (std::is_integral_v<Number>)
      element = Element(number);
    else
      element = Element(std::abs(number) < 0x1p63 ? i64(number) : 0);
    memcpy(to, &element, sizeof element);
  }
}

void convert_numbers(u8 *to, int type, std::string_view numbers, Numbers sort) {
#define CONVERT(name, Element)                                                                     \
  case at::ScalarType::name:                                                                       \
    return (sort == DOUBLE_NUMBERS ? convert<Element, double> : convert<Element, i64>)(to, numbers);
  switch (at::ScalarType(type)) {
    CONVERT(Byte, uint8_t)
    CONVERT(Char, int8_t)
    CONVERT(Short, int16_t)
    CONVERT(Int, int32_t)
    CONVERT(Long, int64_t)
    CONVERT(Half, at::Half)
    CONVERT(Float, float)
    CONVERT(Double, double)
    CONVERT(Bool, bool)
    CONVERT(BFloat16, at::BFloat16)
    CONVERT(Float8_e5m2, at::Float8_e5m2)
    CONVERT(Float8_e4m3fn, at::Float8_e4m3fn)
  default:
    abort();
  }
}

static at::Tensor tensor_of(const TensorView &view) {
  const Object &object = *view.object;
  bool is_cuda = object.allocation;
  c10::DataPtr data(object.size ? reinterpret_cast<void *>(object.address()) : nullptr,
                    is_cuda ? DEVICE : c10::Device(c10::kCPU));
  c10::Storage storage(c10::Storage::use_byte_size_t(), object.size, std::move(data));
  at::Tensor tensor = at::detail::make_tensor<c10::TensorImpl>(
      std::move(storage), is_cuda ? c10::DispatchKey::CUDA : c10::DispatchKey::CPU,
      c10::scalarTypeToTypeMeta(at::ScalarType(view.type)));
  tensor.unsafeGetTensorImpl()->set_sizes_and_strides(view.sizes, view.strides, view.offset);
  return tensor;
}

// This is all that a torch::stable::Tensor is, in every version that has one.
using StableTensor = std::shared_ptr<at::Tensor>;

template <class Tensor, class Make> static Argument optional_of(const TensorView &view, Make make) {
  return std::make_shared<std::optional<Tensor>>(view.object ? std::optional(make())
                                                             : std::nullopt);
}

Argument new_tensor(Passing passing, const TensorView &view) {
  auto plain = [&] { return view.object ? tensor_of(view) : at::Tensor(); };
  auto stable = [&] { return std::make_shared<at::Tensor>(plain()); };
  switch (passing) {
  case AS_TENSOR:
    return stable();
  case AS_OPTIONAL_TENSOR:
    return optional_of<at::Tensor>(view, plain);
  case AS_STABLE_TENSOR:
    return std::make_shared<StableTensor>(stable());
  default:
    return optional_of<StableTensor>(view, stable);
  }
}

template <class Result> static Result take(void *result) {
  Result taken = std::move(*static_cast<Result *>(result));
  static_cast<Result *>(result)->~Result();
  return taken;
}

static std::vector<at::Tensor> tensors_of(Passing passing, u64 count, void *result) {
  if (passing == AS_TENSOR_VECTOR)
    return take<std::vector<at::Tensor>>(result);
  if (passing == AS_STABLE_TENSOR)
    return {*take<StableTensor>(result)};
  std::vector<at::Tensor> tensors;
  for (u64 i = passing == AS_TENSOR ? 1 : count; i > 0; i--) // a tuple has its last member first
    tensors.push_back(take<at::Tensor>(static_cast<at::Tensor *>(result) + i - 1));
  return tensors;
}

// One that is not written at all is a placeholder.
static void check_written(const at::Tensor &tensor) {
  std::optional<Extent> extent = extent_of(tensor);
  if (!extent || !tensor.is_non_overlapping_and_dense())
    return;
  const Allocation &allocation = *extent->allocation;
  if (allocation.initialised.count_missing() == allocation.size || allocation.size > LARGEST_COPY)
    return;
  u64 first = allocation.initialised.first_missing(extent->start, extent->end);
  if (first < extent->end && std::string_view(allocation.made->call) == "PyTorch")
    report({.kind = UNWRITTEN_RESULT,
            .accessor = {allocation.made},
            .allocation = &allocation,
            .offset = i64((first - extent->start) / tensor.element_size()),
            .size = u64(tensor.numel())});
}

void take_tensors(Passing passing, u64 count, void *result, Message *outputs) {
  for (const at::Tensor &tensor : tensors_of(passing, count, result)) {
    check_written(tensor);
    if (!outputs || !tensor.defined())
      continue;
    bool is_small = tensor.nbytes() <= LARGEST_TOLD_OUTPUT;
    at::Tensor dense = is_small ? on_cpu(tensor).contiguous() : tensor;
    outputs->number(u64(tensor.scalar_type())).number(tensor.dim());
    for (i64 size : tensor.sizes())
      outputs->number(size);
    outputs->bytes(
        {static_cast<const char *>(dense.const_data_ptr()), is_small ? dense.nbytes() : 0});
  }
}

const char *message_of(const std::exception &error) {
  auto *own = dynamic_cast<const c10::Error *>(&error);
  return own ? own->msg().c_str() : error.what();
}

static std::optional<int> type_after(std::string_view message, std::string_view words) {
  size_t at = message.find(words);
  if (at == message.npos)
    return {};
  std::string_view rest = message.substr(at + words.size());
  for (int type = 0; type < int(at::ScalarType::Undefined); type++)
    if (rest.substr(0, rest.find_first_of(" .,\n")) == c10::toString(at::ScalarType(type)))
      return type;
  return {};
}

// It leaves out those of names, as in "argument #2 'p1'".
static std::vector<i64> numbers_in(std::string_view text) {
  std::vector<i64> numbers;
  for (size_t i = 1; i < text.size(); i++)
    if (isdigit(text[i]) && (text[i - 1] == ' ' || text[i - 1] == '['))
      numbers.push_back(atoll(&text[i]));
  return numbers;
}

// Reads a message of at::checkSize and the like. Each number that is right counts as an edge.
static void learn_from_check(std::string_view message) {
  size_t middle = std::min(message.find("but got "), message.find("does not equal "));
  size_t argument = message.find("argument #");
  if (middle == message.npos || argument == message.npos)
    return;
  std::vector<i64> wanted = numbers_in(message.substr(0, middle));
  std::vector<i64> found = numbers_in(message.substr(middle));
  u64 check = wanted.size() * 64 + atoi(&message[argument + strlen("argument #")]) * 4;
  take_library_edge(check);
  for (size_t i = 0; i < std::min(wanted.size(), found.size()); i++) {
    note_comparison(found[i], wanted[i]);
    if (found[i] == wanted[i])
      take_library_edge(++check);
  }
}

// The comparisons inside libtorch are not traced, so they are read from its messages.
void learn_from(const std::exception &error) {
  std::string_view message = message_of(error);
  std::optional<int> wanted_type = type_after(message, "xpected scalar type ");
  std::optional<int> found_type = type_after(message, "but found ");
  if (wanted_type && found_type)
    note_comparison(*found_type, *wanted_type);

  int rank = 0;
  int dimension = 0;
  size_t range = message.find("in range of [");
  if (range != message.npos &&
      sscanf(&message[range], "in range of [-%d, %*d], but got %d", &rank, &dimension) == 2)
    note_comparison(rank, dimension < 0 ? -dimension : dimension + 1);
  else
    learn_from_check(message);
}

} // namespace irsift

#include "torch_cuda.cpp"
