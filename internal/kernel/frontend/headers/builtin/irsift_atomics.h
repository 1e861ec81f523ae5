// CUDA's atomics, at each scope, as the PTX that they stand for.
#pragma once

#define IRSIFT_SCOPES(define, name, ...)                                                           \
  define(name, "", __VA_ARGS__) define(name##_block, ".cta", __VA_ARGS__)                          \
      define(name##_system, ".sys", __VA_ARGS__)

#define IRSIFT_UPDATE(name, scope, operation, T, kind, sign)                                       \
  __device__ inline T name(T *address, T value) {                                                  \
    T old;                                                                                         \
    asm volatile("atom" scope operation " %0, [%1], %2;"                                           \
                 : "=" kind(old)                                                                   \
                 : "l"(address), kind(sign value)                                                  \
                 : "memory");                                                                      \
    return old;                                                                                    \
  }

#define IRSIFT_SWAP(name, scope, type, T, kind)                                                    \
  __device__ inline T name(T *address, T expected, T value) {                                      \
    T old;                                                                                         \
    asm volatile("atom" scope ".cas" type " %0, [%1], %2, %3;"                                     \
                 : "=" kind(old)                                                                   \
                 : "l"(address), kind(expected), kind(value)                                       \
                 : "memory");                                                                      \
    return old;                                                                                    \
  }

#define IRSIFT_INTEGER(T, type, bits, kind)                                                        \
  IRSIFT_SCOPES(IRSIFT_UPDATE, atomicAdd, ".add.u" bits, T, kind, +)                               \
  IRSIFT_SCOPES(IRSIFT_UPDATE, atomicSub, ".add.u" bits, T, kind, -)                               \
  IRSIFT_SCOPES(IRSIFT_UPDATE, atomicMin, ".min" type bits, T, kind, +)                            \
  IRSIFT_SCOPES(IRSIFT_UPDATE, atomicMax, ".max" type bits, T, kind, +)                            \
  IRSIFT_SCOPES(IRSIFT_UPDATE, atomicAnd, ".and.b" bits, T, kind, +)                               \
  IRSIFT_SCOPES(IRSIFT_UPDATE, atomicOr, ".or.b" bits, T, kind, +)                                 \
  IRSIFT_SCOPES(IRSIFT_UPDATE, atomicXor, ".xor.b" bits, T, kind, +)                               \
  IRSIFT_SCOPES(IRSIFT_UPDATE, atomicExch, ".exch.b" bits, T, kind, +)                             \
  IRSIFT_SCOPES(IRSIFT_SWAP, atomicCAS, ".b" bits, T, kind)

IRSIFT_INTEGER(int, ".s", "32", "r")
IRSIFT_INTEGER(unsigned, ".u", "32", "r")
IRSIFT_INTEGER(long long, ".s", "64", "l")
IRSIFT_INTEGER(unsigned long long, ".u", "64", "l")
IRSIFT_SCOPES(IRSIFT_SWAP, atomicCAS, ".b16", unsigned short, "h")
IRSIFT_SCOPES(IRSIFT_UPDATE, atomicInc, ".inc.u32", unsigned, "r", +)
IRSIFT_SCOPES(IRSIFT_UPDATE, atomicDec, ".dec.u32", unsigned, "r", +)
IRSIFT_SCOPES(IRSIFT_UPDATE, atomicAdd, ".add.f32", float, "f", +)
IRSIFT_SCOPES(IRSIFT_UPDATE, atomicExch, ".exch.b32", float, "f", +)
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 600
IRSIFT_SCOPES(IRSIFT_UPDATE, atomicAdd, ".add.f64", double, "d", +)
#endif
