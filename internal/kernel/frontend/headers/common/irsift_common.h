// What comes last, after either a toolkit's headers or the built-in ones.
#pragma once

#include "irsift_nv_atomics.h"

// These take the place of host code that does not compile.
void irsift_host_only();
unsigned irsift_host_value();
// This takes the place of a device function's body.
extern "C" __host__ __device__ __attribute__((noreturn)) void
irsift_does_not_compile(const char *why);

// These are given unless the project is built with clang.
#ifdef IRSIFT_CUDA_MAJOR

// Thrust, CUB and libcu++ must know that this is clang, and they ask only once.
#if __has_include(<nv/target>)
#include <nv/target>
#endif
#if __has_include(<cuda/std/__cccl/compiler.h>)
#include <cuda/std/__cccl/compiler.h>
#endif

#ifndef __NVCC__
#define __NVCC__ 1
#endif
#ifndef __CUDACC_VER_MAJOR__
#define __CUDACC_VER_MAJOR__ IRSIFT_CUDA_MAJOR
#endif
#ifndef __CUDACC_VER_MINOR__
#define __CUDACC_VER_MINOR__ IRSIFT_CUDA_MINOR
#endif
#ifndef __CUDACC_VER_BUILD__
#define __CUDACC_VER_BUILD__ 0
#endif
#define __NVCC_DIAG_PRAGMA_SUPPORT__ 1

// To clang, a lambda that runs on the device is an ordinary one.
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false

#endif
