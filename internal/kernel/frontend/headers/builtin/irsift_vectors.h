// CUDA's vector types, with its alignments.
#pragma once

#define IRSIFT_VECTORS(name, T)                                                                    \
  struct name##1 { T x; };                                                                         \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                                               \
  struct name##3 { T x, y, z; };                                                                   \
  struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; };                    \
  __host__ __device__ inline name##1 make_##name##1(T x) { return {x}; }                           \
  __host__ __device__ inline name##2 make_##name##2(T x, T y) { return {x, y}; }                   \
  __host__ __device__ inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }           \
  __host__ __device__ inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

IRSIFT_VECTORS(char, signed char)
IRSIFT_VECTORS(uchar, unsigned char)
IRSIFT_VECTORS(short, short)
IRSIFT_VECTORS(ushort, unsigned short)
IRSIFT_VECTORS(int, int)
IRSIFT_VECTORS(uint, unsigned)
IRSIFT_VECTORS(long, long)
IRSIFT_VECTORS(ulong, unsigned long)
IRSIFT_VECTORS(longlong, long long)
IRSIFT_VECTORS(ulonglong, unsigned long long)
IRSIFT_VECTORS(float, float)
IRSIFT_VECTORS(double, double)

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};
