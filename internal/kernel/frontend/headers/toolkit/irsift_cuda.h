// A CUDA toolkit's headers, and what nvcc provides that clang's wrapper of them lacks.
#pragma once

#include "irsift_nvvm_atomics.h"

#include IRSIFT_WRAPPER

#include <cassert>

// CUDA 13 has dropped these, and much code that users bring has not.
extern "C" cudaError_t cudaThreadSynchronize(), cudaThreadExit();

// Clang declares these for the device, and does not define them.
static __device__ inline double nan(const char *) { return __builtin_nan(""); }
static __device__ inline float nanf(const char *) { return __builtin_nanf(""); }

// Clang accepts this attribute, and then drops it.
#undef __cluster_dims__
#define __cluster_dims__(...) __attribute__((annotate("cluster_dims", 0, ##__VA_ARGS__)))

// Cache hints change no result.
#define IRSIFT_HINTED_LOAD(name)                                                                   \
  template <class _Type> __device__ inline _Type name(const _Type *address) { return *address; }
#define IRSIFT_HINTED_STORE(name)                                                                  \
  template <class _Type> __device__ inline void name(_Type *address, __remove_cv(_Type) value) {   \
    *address = value;                                                                              \
  }
IRSIFT_HINTED_LOAD(__ldca)
IRSIFT_HINTED_LOAD(__ldcg)
IRSIFT_HINTED_LOAD(__ldcs)
IRSIFT_HINTED_LOAD(__ldlu)
IRSIFT_HINTED_STORE(__stcg)
IRSIFT_HINTED_STORE(__stcs)
IRSIFT_HINTED_STORE(__stwb)
IRSIFT_HINTED_STORE(__stwt)

template <class _Left, class _Right>
__host__ inline decltype(_Left() + _Right()) min(_Left a, _Right b) {
  return b < a ? b : a;
}
template <class _Left, class _Right>
__host__ inline decltype(_Left() + _Right()) max(_Left a, _Right b) {
  return b > a ? b : a;
}
using std::isfinite;
using std::isinf;
using std::isnan;

#include "irsift_common.h"
