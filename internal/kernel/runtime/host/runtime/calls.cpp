// What every call of the API does, and the errors that calls leave.

#include "host.h"

namespace irsift {

std::recursive_mutex mutex;

static thread_local const char *running_call = "";
static thread_local cudaError_t last_error = cudaSuccess;
static cudaError_t sticky_error = cudaSuccess;

// By thread, as the last error is.
static std::map<const cudaError_t *, Event> unchecked_rejections;

void require(bool condition, const char *otherwise, cudaError_t code) {
  if (!condition)
    throw Error{code, otherwise};
}

OperationPtr new_operation() {
  return std::make_shared<Operation>(Operation{.call = running_call, .stack = current_stack()});
}

void set_sticky_error(cudaError_t code) { sticky_error = code; }

void expect_error_check(Event rejection) { unchecked_rejections.emplace(&last_error, rejection); }

void report_unchecked_error() {
  for (auto &[thread, rejection] : unchecked_rejections)
    report(rejection);
  unchecked_rejections.clear();
}

void forget_errors() {
  unchecked_rejections.clear();
  last_error = cudaSuccess;
  sticky_error = cudaSuccess;
}

cudaError_t run_call(const char *name, void (*body)(void *), void *closure) {
  std::lock_guard lock(mutex);
  running_call = name;
  try {
    if (sticky_error != cudaSuccess)
      throw Error{sticky_error};
    body(closure);
    return cudaSuccess;
  } catch (const Error &error) {
    if (!error.reason.empty()) {
      std::string text = std::string(cudaGetErrorName(error.code)) + ", since " + error.reason;
      report({.kind = CALL_ERROR, .accessor = {new_operation()}, .text = text});
    }
    last_error = error.code;
    return error.code;
  }
}

struct ErrorText {
  cudaError_t code;
  const char *name, *description;
};

// These are the errors that this runtime returns, and those that libraries make up themselves.
static ErrorText text_of(cudaError_t code) {
#define TEXT(name, description)                                                                    \
  {                                                                                                \
    name, #name, description                                                                       \
  }
  static const ErrorText texts[] = {
      TEXT(cudaSuccess, "no error"),
      TEXT(cudaErrorInvalidValue, "invalid argument"),
      TEXT(cudaErrorMemoryAllocation, "out of memory"),
      TEXT(cudaErrorInitializationError, "initialization error"),
      TEXT(cudaErrorInvalidConfiguration, "invalid configuration argument"),
      TEXT(cudaErrorInvalidPitchValue, "invalid pitch argument"),
      TEXT(cudaErrorInvalidSymbol, "invalid device symbol"),
      TEXT(cudaErrorInvalidMemcpyDirection, "invalid copy direction for memcpy"),
      TEXT(cudaErrorInvalidDeviceFunction, "invalid device function"),
      TEXT(cudaErrorNoDevice, "no CUDA-capable device is detected"),
      TEXT(cudaErrorInvalidDevice, "invalid device ordinal"),
      TEXT(cudaErrorUnsupportedLimit, "limit is not supported on this architecture"),
      TEXT(cudaErrorInvalidResourceHandle, "invalid resource handle"),
      TEXT(cudaErrorNotReady, "device not ready"),
      TEXT(cudaErrorIllegalAddress, "an illegal memory access was encountered"),
      TEXT(cudaErrorLaunchOutOfResources, "too many resources requested for launch"),
      TEXT(cudaErrorAssert, "device-side assert triggered"),
      TEXT(cudaErrorHostMemoryAlreadyRegistered,
           "part or all of the requested memory range is already mapped"),
      TEXT(cudaErrorHostMemoryNotRegistered,
           "pointer does not correspond to a registered memory region"),
      TEXT(cudaErrorLaunchFailure, "unspecified launch failure"),
      TEXT(cudaErrorCooperativeLaunchTooLarge, "too many blocks in cooperative launch"),
      TEXT(cudaErrorNotSupported, "operation not supported"),
      TEXT(cudaErrorUnknown, "unknown error"),
  };
#undef TEXT
  for (const ErrorText &text : texts)
    if (text.code == code)
      return text;
  return {code, "unrecognized error code", "unrecognized error code"};
}

extern "C" {

const char *cudaGetErrorName(cudaError_t error) { return text_of(error).name; }
const char *cudaGetErrorString(cudaError_t error) { return text_of(error).description; }

cudaError_t cudaPeekAtLastError() {
  std::lock_guard lock(mutex);
  unchecked_rejections.erase(&last_error);
  return last_error;
}

cudaError_t cudaGetLastError() {
  cudaError_t error = cudaPeekAtLastError();
  last_error = cudaSuccess;
  return error;
}

cudaError_t cudaDeviceReset() {
  std::lock_guard lock(mutex);
  sticky_error = cudaSuccess;
  return call(__func__, [] {
    wait_for_device();
    OperationPtr reset = new_operation();
    for (Allocation *allocation : live_allocations())
      release(*allocation, reset);
    reset_variables();
  });
}

cudaError_t cudaThreadExit() { return cudaDeviceReset(); }

// The link makes each function that this runtime lacks call this.
void irsift_unsupported_call(const char *name) {
  std::lock_guard lock(mutex);
  running_call = name;
  stop_unsupported("");
}

} // extern "C"
} // namespace irsift
