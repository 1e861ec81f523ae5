// What the kernels of program_test.go are made of. Each thread takes one row of operands.

#ifdef TOOLKIT
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#endif

typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long long u64;

template <class T> __device__ T from_bits(u64 bits) {
  T value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

template <class T> __device__ u64 bits_of(T value) {
  u64 bits = 0;
  memcpy(&bits, &value, sizeof value);
  return bits;
}

// C++ does not say which NaN an expression gives.
template <class T> __device__ u64 result(T value) { return bits_of(value); }
__device__ inline u64 result(float value) { return value != value ? ~0u : bits_of(value); }
__device__ inline u64 result(double value) { return value != value ? ~0ull : bits_of(value); }

// In the order of operandTypes.
enum { INT16, INT32, INT64, F16, BF16, F32, F64, F16X2, BF16X2 };

#define LOAD(type)                                                                                 \
  u64 type##_0 = in[4 * type * ROWS + row], type##_1 = in[(4 * type + 1) * ROWS + row],            \
      type##_2 = in[(4 * type + 2) * ROWS + row], type##_3 = in[(4 * type + 3) * ROWS + row];
#define RAW(T, type, n) (T) type##_##n
#define OPERAND(T, type, n) from_bits<T>(type##_##n)
#define OPERANDS(T, name, type)                                                                    \
  T name##1 = OPERAND(T, type, 0), name##2 = OPERAND(T, type, 1), name##3 = OPERAND(T, type, 2),   \
    name##4 = OPERAND(T, type, 3);

#ifdef TOOLKIT
#define NARROW_OPERANDS                                                                            \
  OPERANDS(__half, h, F16)                                                                         \
  OPERANDS(__nv_bfloat16, b, BF16) OPERANDS(__half2, hh, F16X2) OPERANDS(__nv_bfloat162, bb, BF16X2)
#else
#define NARROW_OPERANDS
#endif

#define BEGIN                                                                                      \
  __shared__ u64 slots[BLOCK];                                                                     \
  u32 row = blockIdx.x * BLOCK + threadIdx.x;                                                      \
  LOAD(INT16)                                                                                      \
  LOAD(INT32)                                                                                      \
  LOAD(INT64) LOAD(F16) LOAD(BF16) LOAD(F32) LOAD(F64) LOAD(F16X2) LOAD(BF16X2)                    \
      OPERANDS(short, s, INT16) OPERANDS(u16, us, INT16) OPERANDS(int, i, INT32)                   \
          OPERANDS(u32, u, INT32) OPERANDS(long long, l, INT64) OPERANDS(u64, ul, INT64)           \
              OPERANDS(float, f, F32) OPERANDS(double, d, F64) NARROW_OPERANDS out += row;

#define PUT(...) *out = result(__VA_ARGS__), out += ROWS;

// Runs PTX whose %0 is a T, in a register of that kind.
#define PTX(T, kind, text, ...)                                                                    \
  ({                                                                                               \
    T d;                                                                                           \
    asm volatile("{ .reg .pred p, q; .reg .b8 byte; .reg .b32 t; .reg .b64 w; " text "; }"         \
                 : "=" kind(d)                                                                     \
                 : __VA_ARGS__                                                                     \
                 : "memory");                                                                      \
    d;                                                                                             \
  })
#define PTX32(text) PTX(u32, "r", text, "r"(u1), "r"(u2), "r"(u3))
#define PTX64(text) PTX(u64, "l", text, "l"(ul1), "l"(ul2), "l"(ul3))

// Gives what an atomic function leaves at p, and whether it returned what was there.
#define ATOMIC(place, initial, ...)                                                                \
  ({                                                                                               \
    auto *p = (decltype(initial) *)(place);                                                        \
    *p = initial;                                                                                  \
    u64 returned = bits_of(__VA_ARGS__);                                                           \
    result(*p) + (returned != bits_of(initial));                                                   \
  })
#define GLOBAL(...) ATOMIC(out, __VA_ARGS__)
#define SHARED(...) ATOMIC(&slots[threadIdx.x], __VA_ARGS__)

// Gives what a call writes to its T *p.
#define SECOND(T, ...)                                                                             \
  ({                                                                                               \
    T second, *p = &second;                                                                        \
    __VA_ARGS__;                                                                                   \
    second;                                                                                        \
  })
