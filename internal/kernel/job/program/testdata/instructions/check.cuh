// What the programs of this folder share. Each checks its own results, so that nvcc's build can run
// on a GPU as it is. Their numbers are small integers, whose sums are exact in every type.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

__device__ int checks, failures;

__device__ inline void check(bool holds, const char *what, int line) {
  atomicAdd(&checks, 1);
  if (!holds && atomicAdd(&failures, 1) < 8)
    printf("line %d: %s is wrong in thread %d\n", line, what, threadIdx.x);
}

#define CHECK(condition) check(condition, #condition, __LINE__)

inline int finish() {
  int counts[2] = {};
  cudaError_t error = cudaDeviceSynchronize();
  cudaMemcpyFromSymbol(&counts[0], checks, sizeof(int));
  cudaMemcpyFromSymbol(&counts[1], failures, sizeof(int));
  printf("%d of %d checks fail, with %s\n", counts[1], counts[0], cudaGetErrorName(error));
  return counts[1] > 0 || counts[0] == 0 || error != cudaSuccess;
}

enum Type { F16, BF16, TF32, F32, F64, E4M3, E5M2, S32, S8, U8, S4, U4, B1 };

__host__ __device__ constexpr int bits_of(Type type) {
  const int bits[] = {16, 16, 32, 32, 64, 8, 8, 32, 8, 8, 4, 4, 1};
  return bits[type];
}

// Returns an element of one of several matrices that are full of different numbers.
__host__ __device__ inline int element(Type type, int matrix, int row, int column) {
  unsigned hash = (matrix * 7919 + row * 263 + column + 1) * 2654435761u;
  hash = (hash ^ hash >> 15) * 2246822519u >> 20;
  if (type == S8 || type == S4)
    return int(hash % (1u << bits_of(type))) - (1 << (bits_of(type) - 1));
  return type >= U8 ? hash % (1u << bits_of(type)) : int(hash % 7) - 3;
}

__device__ inline uint64_t encode(Type type, int number) {
  switch (type) {
  case F16:
    return __half_as_ushort(__int2half_rn(number));
  case BF16:
    return __float_as_uint(number) >> 16;
  case TF32:
  case F32:
    return __float_as_uint(number);
  case F64:
    return __double_as_longlong(number);
  case E4M3:
    return __nv_fp8_e4m3(float(number)).__x;
  case E5M2:
    return __half_as_ushort(__int2half_rn(number)) >> 8;
  default:
    return number & ((1ull << bits_of(type)) - 1);
  }
}

__device__ inline unsigned shared_address(const void *pointer) {
  return __cvta_generic_to_shared(pointer);
}
