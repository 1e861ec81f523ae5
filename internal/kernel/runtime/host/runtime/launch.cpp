// The calls that launch a kernel, and the configurations that CUDA rejects.

#include "host.h"

namespace irsift {

struct Configuration {
  dim3 grid, block;
  size_t shared_bytes;
  cudaStream_t stream;
  bool is_cooperative = false;
  dim3 cluster;
};

// A launch with chevrons pushes its configuration, evaluates its arguments, and pops it.
static thread_local std::vector<Configuration> pushed;
static thread_local bool has_chevrons;

void forget_configurations() {
  pushed.clear();
  has_chevrons = false;
}

static u64 count(dim3 shape) { return u64(shape.x) * shape.y * shape.z; }

static std::string describe(dim3 shape) {
  std::string x = std::to_string(shape.x);
  if (shape.y == 1 && shape.z == 1)
    return x;
  return x + " x " + std::to_string(shape.y) + " x " + std::to_string(shape.z);
}

static bool is_within(dim3 shape, const int (&limits)[3]) {
  return shape.x <= u32(limits[0]) && shape.y <= u32(limits[1]) && shape.z <= u32(limits[2]);
}

static std::optional<Error> rejection(const Kernel &kernel, const Configuration &wanted) {
  const cudaDeviceProp &device = properties();
  auto grid = [&] { return "its grid of " + describe(wanted.grid) + " blocks"; };
  auto block = [&] { return "its block of " + describe(wanted.block) + " threads"; };
  const cudaError_t invalid = cudaErrorInvalidConfiguration;
  if (count(wanted.grid) == 0 || count(wanted.block) == 0)
    return Error{invalid, (count(wanted.grid) == 0 ? grid() : block()) + " is empty"};
  if (!is_within(wanted.grid, device.maxGridSize))
    return Error{invalid, grid() + " is beyond the limit of 2147483647 x 65535 x 65535"};
  if (count(wanted.block) > 1024)
    return Error{invalid, block() + " is beyond the limit of 1024"};
  if (!is_within(wanted.block, device.maxThreadsDim))
    return Error{invalid, block() + " is beyond the limit of 1024 x 1024 x 64"};
  if (count(wanted.block) > kernel.most_threads)
    return Error{cudaErrorInvalidValue, block() + " is beyond its __launch_bounds__ of " +
                                            std::to_string(kernel.most_threads)};
  if (wanted.shared_bytes > dynamic_shared_limit(kernel))
    return Error{cudaErrorInvalidValue, "it asks for " + std::to_string(wanted.shared_bytes) +
                                            " bytes of dynamic shared memory, and may have " +
                                            std::to_string(dynamic_shared_limit(kernel))};
  const dim3 &cluster = wanted.cluster;
  if (count(cluster) == 0 || count(cluster) > (device.major >= 9 ? 16 : 1) ||
      wanted.grid.x % cluster.x || wanted.grid.y % cluster.y || wanted.grid.z % cluster.z)
    return Error{cudaErrorInvalidClusterSize,
                 grid() + " cannot be divided into clusters of " + describe(cluster)};
  u64 resident = device.multiProcessorCount *
                 resident_blocks(kernel, count(wanted.block), wanted.shared_bytes);
  if (wanted.is_cooperative && count(wanted.grid) > resident)
    return Error{cudaErrorCooperativeLaunchTooLarge, grid() + " cannot all be resident"};
  return {};
}

static std::vector<u8> encode(const Kernel &kernel, const Configuration &wanted, void **arguments) {
  Launch launch{.grid = {wanted.grid.x, wanted.grid.y, wanted.grid.z},
                .block = {wanted.block.x, wanted.block.y, wanted.block.z},
                .shared_bytes = u32(wanted.shared_bytes),
                .schedule = settings().schedule,
                .parameter_bytes = u32(kernel.parameter_bytes)};
  std::vector<u8> encoded(sizeof launch + kernel.parameter_bytes);
  memcpy(encoded.data(), &launch, sizeof launch);
  for (const Kernel::Parameter &parameter : kernel.parameters)
    memcpy(encoded.data() + sizeof launch + parameter.offset, *arguments++, parameter.size);
  return encoded;
}

static void launch(const void *stub, const Configuration &wanted, void **arguments) {
  bool returns_no_error = std::exchange(has_chevrons, false);
  Kernel &kernel = kernel_of(stub);
  Stream &stream = stream_of(wanted.stream);
  if (std::optional<Error> error = rejection(kernel, wanted)) {
    if (!returns_no_error)
      throw *error;
    OperationPtr operation = new_operation();
    operation->kernel = &kernel;
    expect_error_check(
        {.kind = IGNORED_LAUNCH_ERROR, .accessor = {operation}, .text = error->reason});
    throw Error{error->code};
  }
  OperationPtr operation = enqueue(stream);
  operation->kernel = &kernel;
  operation->launch = encode(kernel, wanted, arguments);
  operation->cluster = wanted.cluster;
  execute(kernel, operation);
}

static Configuration configuration_of(const cudaLaunchConfig_t *config) {
  require(config, "the configuration is null");
  Configuration wanted{config->gridDim, config->blockDim, config->dynamicSmemBytes, config->stream};
  for (const cudaLaunchAttribute *a = config->attrs; a < config->attrs + config->numAttrs; a++) {
    if (a->id == cudaLaunchAttributeCooperative)
      wanted.is_cooperative = a->val.cooperative;
    const auto &cluster = a->val.clusterDim;
    if (a->id == cudaLaunchAttributeClusterDimension)
      wanted.cluster = dim3(cluster.x, cluster.y, cluster.z);
    if (a->id == cudaLaunchAttributeProgrammaticEvent)
      stop_unsupported("it launches with a programmatic event");
  }
  return wanted;
}

extern "C" {

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream) {
  pushed.push_back({grid, block, shared_bytes, stream});
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes,
                                       cudaStream_t *stream) {
  const Configuration &last = pushed.back();
  *grid = last.grid;
  *block = last.block;
  *shared_bytes = last.shared_bytes;
  *stream = last.stream;
  pushed.pop_back();
  has_chevrons = true;
  return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void *stub, dim3 grid, dim3 block, void **arguments,
                             size_t shared_bytes, cudaStream_t stream) {
  return call(__func__, [&] { launch(stub, {grid, block, shared_bytes, stream}, arguments); });
}

cudaError_t cudaLaunchCooperativeKernel(const void *stub, dim3 grid, dim3 block, void **arguments,
                                        size_t shared_bytes, cudaStream_t stream) {
  return call(__func__,
              [&] { launch(stub, {grid, block, shared_bytes, stream, true}, arguments); });
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *stub,
                                void **arguments) {
  return call(__func__, [&] { launch(stub, configuration_of(config), arguments); });
}

} // extern "C"
} // namespace irsift
