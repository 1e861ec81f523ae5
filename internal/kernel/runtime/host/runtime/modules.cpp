// The device code that clang registers when the program starts, and has irsift load on first use.

#include "host.h"

namespace irsift {

// A Symbol is a kernel or a variable.
struct Symbol {
  Module *module;
  std::string name;
  std::unique_ptr<Kernel> kernel;
};

// Libraries register theirs before this file's globals are constructed.
struct Registry {
  std::deque<Module> modules;
  std::map<const void *, Symbol> kernels, variables; // by what stands for them in host code
};

static Registry &registry() {
  static Registry one;
  return one;
}

static std::map<Allocation *, std::string> first_contents; // of the variables; empty for zeros

static void initialise(Allocation &variable, const std::string &content) {
  if (content.empty())
    memset(variable.base, 0, variable.size);
  content.copy(reinterpret_cast<char *>(variable.base), variable.size);
}

void reset_variables() {
  for (auto &[variable, content] : first_contents)
    initialise(*variable, content);
}

// Relocatable modules are linked with one another, and so are loaded together.
static void load(Module &wanted) {
  if (wanted.number)
    return;
  std::vector<Module *> linked;
  for (Module &module : registry().modules)
    if (&module == &wanted || (module.image->is_relocatable && wanted.image->is_relocatable))
      linked.push_back(&module);
  Message message(LOAD_MODULE);
  message.number(linked.size());
  for (const Module *module : linked)
    message.bytes({reinterpret_cast<const char *>(module->image), module->image->size});
  Reply reply = exchange(message);
  for (Module *module : linked)
    module->number = reply.number();
  for (u64 count = reply.number(); count > 0; count--) {
    u32 id = reply.number();
    Allocation &variable = add_variable(id, reply.number());
    const std::string &content = first_contents[&variable] = reply.bytes();
    if (!content.empty())
      initialise(variable, content);
  }
  for (Module *module : linked) {
    for (u64 count = reply.number(); count > 0; count--) {
      std::string symbol = reply.bytes();
      module->variables[symbol] = reply.number();
    }
  }
}

Allocation &variable_of(const void *shadow) {
  auto found = registry().variables.find(shadow);
  require(found != registry().variables.end(), "that is no __device__ or __constant__ variable",
          cudaErrorInvalidSymbol);
  Module &module = *found->second.module;
  load(module);
  auto id = module.variables.find(found->second.name);
  if (id == module.variables.end())
    stop_unsupported("the variable holds the address of a device function");
  return *allocation_with_id(id->second);
}

static std::unique_ptr<Kernel> load_kernel(const Symbol &symbol) {
  load(*symbol.module);
  Reply reply = exchange(Message(LOAD_KERNEL).number(*symbol.module->number).bytes(symbol.name));
  auto kernel = std::make_unique<Kernel>();
  kernel->capability = symbol.module->image->capability;
  kernel->number = reply.number();
  if (kernel->number == 0) // it is not built yet, and the test case can go no further
    throw Error{cudaErrorInvalidDeviceFunction};
  kernel->unsupported = reply.bytes();
  kernel->library = reply.bytes();
  kernel->most_threads = reply.number();
  kernel->static_shared_bytes = reply.number();
  kernel->reached.resize(reply.number());
  kernel->parameter_bytes = reply.number();
  for (u64 count = reply.number(); count > 0; count--)
    kernel->parameters.push_back({reply.number(), reply.number()});
  return kernel;
}

Kernel &kernel_of(const void *stub) {
  auto found = registry().kernels.find(stub);
  require(found != registry().kernels.end(), "that is no __global__ function",
          cudaErrorInvalidDeviceFunction);
  if (!found->second.kernel)
    found->second.kernel = load_kernel(found->second);
  return *found->second.kernel;
}

u32 capability() {
  u32 newest = 0;
  for (const Module &module : registry().modules)
    newest = std::max(newest, module.image->capability);
  return newest ? newest : 80;
}

void send_counts(const Kernel &kernel) {
  Message message(COUNT_LAUNCHES);
  message.number(kernel.number).number(kernel.launches).number(kernel.unexamined);
  exchange(message.bytes(
      {reinterpret_cast<const char *>(kernel.reached.data()), kernel.reached.size()}));
}

void send_all_counts() {
  for (const auto &[stub, symbol] : registry().kernels)
    if (symbol.kernel)
      send_counts(*symbol.kernel);
}

// Clang ends the name of a static symbol of relocatable code with a hash, which differs between the
// sides.
static std::string without_hash(std::string name) {
  return name.substr(0, std::min(name.rfind("__intern__"), name.rfind("__static__")));
}

// This is the fat binary's wrapper that clang emits.
struct Wrapper {
  int magic, version;
  const Module::Header *image;
};

extern "C" {

Module *__cudaRegisterFatBinary(const Wrapper *wrapper) {
  return &registry().modules.emplace_back(Module{wrapper->image});
}

// Relocatable code calls this instead, by a name of its own that the link resolves.
void __cudaRegisterLinkedBinary(void (*register_symbols)(Module *), const Wrapper *wrapper) {
  register_symbols(__cudaRegisterFatBinary(wrapper));
}

void __cudaRegisterFatBinaryEnd(Module *) {}

// A library that is unloaded takes its image with it.
void __cudaUnregisterFatBinary(Module *module) {
  module->image = new Module::Header{.capability = module->image->capability};
}

void __cudaRegisterFunction(Module *module, const void *stub, char *, const char *name) {
  registry().kernels.insert_or_assign(stub, Symbol{module, without_hash(name)});
}

void __cudaRegisterVar(Module *module, const void *shadow, char *, const char *name) {
  registry().variables.insert_or_assign(shadow, Symbol{module, without_hash(name)});
}

} // extern "C"
} // namespace irsift
