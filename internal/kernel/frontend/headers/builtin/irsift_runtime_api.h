// Enough of the runtime API for typical host code to compile. It is never run, and
// the statements that need more are set aside.
#pragma once

enum cudaError { cudaSuccess };
enum cudaMemcpyKind {
  cudaMemcpyHostToHost,
  cudaMemcpyHostToDevice,
  cudaMemcpyDeviceToHost,
  cudaMemcpyDeviceToDevice,
  cudaMemcpyDefault,
};
typedef cudaError cudaError_t;
typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;

extern "C" unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes = 0,
                                                void *stream = 0);
extern "C" cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                        size_t shared_bytes, cudaStream_t stream);
const char *cudaGetErrorString(cudaError_t);
const char *cudaGetErrorName(cudaError_t);

#define IRSIFT_CALL(name) template <class... Arguments> cudaError_t name(Arguments &&...);
// clang-format off
IRSIFT_CALL(cudaMalloc) IRSIFT_CALL(cudaMallocHost) IRSIFT_CALL(cudaMallocManaged)
IRSIFT_CALL(cudaFree) IRSIFT_CALL(cudaFreeHost) IRSIFT_CALL(cudaMemset) IRSIFT_CALL(cudaMemsetAsync)
IRSIFT_CALL(cudaMemcpy) IRSIFT_CALL(cudaMemcpyAsync) IRSIFT_CALL(cudaMemcpyToSymbol)
IRSIFT_CALL(cudaMemcpyFromSymbol) IRSIFT_CALL(cudaGetLastError) IRSIFT_CALL(cudaPeekAtLastError)
IRSIFT_CALL(cudaSetDevice) IRSIFT_CALL(cudaGetDevice) IRSIFT_CALL(cudaDeviceReset)
IRSIFT_CALL(cudaDeviceSynchronize) IRSIFT_CALL(cudaStreamCreate) IRSIFT_CALL(cudaStreamDestroy)
IRSIFT_CALL(cudaStreamSynchronize) IRSIFT_CALL(cudaEventCreate) IRSIFT_CALL(cudaEventDestroy)
IRSIFT_CALL(cudaEventRecord) IRSIFT_CALL(cudaEventSynchronize) IRSIFT_CALL(cudaEventElapsedTime)
    // clang-format on
