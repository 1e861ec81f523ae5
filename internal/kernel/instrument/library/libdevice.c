// The common part of NVIDIA's libdevice, on the C library. It is linked with a
// kernel before instrumentation, so that pointers passed to it are checked. A
// toolkit's libdevice supplies what is not here, and on a GPU the C library's part.

#include <math.h>
#include <stdint.h>

typedef unsigned long long ull;

#define BOTH(kind, name) kind(float, name##f) kind(double, name)
#define UNARY(type, name)                                                                          \
  type __nv_##name(type x) { return name(x); }
#define BINARY(type, name)                                                                         \
  type __nv_##name(type x, type y) { return name(x, y); }
#define TERNARY(type, name)                                                                        \
  type __nv_##name(type x, type y, type z) { return name(x, y, z); }
#define SCALING(type, name)                                                                        \
  type __nv_##name(type x, int n) { return name(x, n); }
#define DEFINE(result, name, parameters, value)                                                    \
  result __nv_##name parameters { return value; }
#define BITS(to, name, from) DEFINE(to, name, (from x), __builtin_bit_cast(to, x))

double exp10(double);
float exp10f(float);
float divide_approximately(float, float) __asm__("llvm.nvvm.div.approx.f");

// clang-format off
BOTH(UNARY, acos) BOTH(UNARY, acosh) BOTH(UNARY, asin) BOTH(UNARY, asinh) BOTH(UNARY, atan)
BOTH(UNARY, atanh) BOTH(UNARY, cbrt) BOTH(UNARY, ceil) BOTH(UNARY, cos) BOTH(UNARY, cosh)
BOTH(UNARY, erf) BOTH(UNARY, erfc) BOTH(UNARY, exp) BOTH(UNARY, exp10) BOTH(UNARY, exp2)
BOTH(UNARY, expm1) BOTH(UNARY, fabs) BOTH(UNARY, floor) BOTH(UNARY, lgamma) BOTH(UNARY, log)
BOTH(UNARY, log10) BOTH(UNARY, log1p) BOTH(UNARY, log2) BOTH(UNARY, logb) BOTH(UNARY, nearbyint)
BOTH(UNARY, rint) BOTH(UNARY, round) BOTH(UNARY, sin) BOTH(UNARY, sinh) BOTH(UNARY, sqrt)
BOTH(UNARY, tan) BOTH(UNARY, tanh) BOTH(UNARY, tgamma) BOTH(UNARY, trunc)
BOTH(BINARY, atan2) BOTH(BINARY, copysign) BOTH(BINARY, fdim) BOTH(BINARY, fmax) BOTH(BINARY, fmin)
BOTH(BINARY, fmod) BOTH(BINARY, hypot) BOTH(BINARY, nextafter) BOTH(BINARY, pow)
BOTH(BINARY, remainder) BOTH(TERNARY, fma) BOTH(SCALING, ldexp) BOTH(SCALING, scalbn)

DEFINE(float, rsqrtf, (float x), 1 / sqrtf(x))
DEFINE(double, rsqrt, (double x), 1 / sqrt(x))
DEFINE(float, powif, (float x, int n), powf(x, n))
DEFINE(double, powi, (double x, int n), pow(x, n))
DEFINE(float, saturatef, (float x), x > 0 ? fminf(x, 1) : 0)
DEFINE(float, fast_cosf, (float x), cosf(x))
DEFINE(float, fast_sinf, (float x), sinf(x))
DEFINE(float, fast_tanf, (float x), tanf(x))
DEFINE(float, fast_expf, (float x), expf(x))
DEFINE(float, fast_exp10f, (float x), exp10f(x))
DEFINE(float, fast_logf, (float x), logf(x))
DEFINE(float, fast_log2f, (float x), log2f(x))
DEFINE(float, fast_log10f, (float x), log10f(x))
DEFINE(float, fast_powf, (float x, float y), exp2(y * log2(x))) // NaN for a negative x
DEFINE(float, fast_fdividef, (float x, float y), divide_approximately(x, y))
DEFINE(void, sincosf, (float x, float *s, float *c), (void)(*s = sinf(x), *c = cosf(x)))
DEFINE(void, fast_sincosf, (float x, float *s, float *c), __nv_sincosf(x, s, c))
DEFINE(void, sincos, (double x, double *s, double *c), (void)(*s = sin(x), *c = cos(x)))

DEFINE(float, fadd_rn, (float x, float y), x + y)
DEFINE(float, fsub_rn, (float x, float y), x - y)
DEFINE(float, fmul_rn, (float x, float y), x * y)
DEFINE(float, fdiv_rn, (float x, float y), x / y)
DEFINE(float, frcp_rn, (float x), 1 / x)
DEFINE(float, fsqrt_rn, (float x), sqrtf(x))
DEFINE(float, frsqrt_rn, (float x), 1 / sqrt(x))
DEFINE(float, fmaf_rn, (float x, float y, float z), fmaf(x, y, z))
DEFINE(int, float2int_rn, (float x), rintf(x))
DEFINE(int, float2int_rz, (float x), x)
DEFINE(int, float2int_rd, (float x), floorf(x))
DEFINE(int, float2int_ru, (float x), ceilf(x))
DEFINE(unsigned, float2uint_rn, (float x), rintf(x))
DEFINE(unsigned, float2uint_rz, (float x), x)
DEFINE(long long, float2ll_rn, (float x), rintf(x))
DEFINE(float, int2float_rn, (int x), x)
DEFINE(float, uint2float_rn, (unsigned x), x)
DEFINE(long long, llrintf, (float x), rintf(x))
DEFINE(long long, llroundf, (float x), roundf(x))

DEFINE(int, isnanf, (float x), x != x)
DEFINE(int, isnand, (double x), x != x)
DEFINE(int, isinff, (float x), fabsf(x) == INFINITY)
DEFINE(int, isinfd, (double x), fabs(x) == INFINITY)
DEFINE(int, finitef, (float x), fabsf(x) < INFINITY)
DEFINE(int, isfinited, (double x), fabs(x) < INFINITY)
DEFINE(int, signbitf, (float x), __builtin_bit_cast(int, x) < 0)
DEFINE(int, signbitd, (double x), __builtin_bit_cast(long long, x) < 0)
BITS(int, float_as_int, float) BITS(unsigned, float_as_uint, float) BITS(float, int_as_float, int)
BITS(float, uint_as_float, unsigned) BITS(long long, double_as_longlong, double)
BITS(double, longlong_as_double, long long)

DEFINE(int, abs, (int x), x < 0 ? -(unsigned)x : (unsigned)x)
DEFINE(long long, llabs, (long long x), x < 0 ? -(ull)x : (ull)x)
DEFINE(int, min, (int x, int y), x < y ? x : y)
DEFINE(int, max, (int x, int y), x > y ? x : y)
DEFINE(unsigned, umin, (unsigned x, unsigned y), x < y ? x : y)
DEFINE(unsigned, umax, (unsigned x, unsigned y), x > y ? x : y)
DEFINE(long long, llmin, (long long x, long long y), x < y ? x : y)
DEFINE(long long, llmax, (long long x, long long y), x > y ? x : y)
DEFINE(ull, ullmin, (ull x, ull y), x < y ? x : y)
DEFINE(ull, ullmax, (ull x, ull y), x > y ? x : y)
DEFINE(int, popc, (unsigned x), __builtin_popcount(x))
DEFINE(int, popcll, (ull x), __builtin_popcountll(x))
DEFINE(int, clz, (unsigned x), __builtin_clzg(x, 32))
DEFINE(int, clzll, (ull x), __builtin_clzg(x, 64))
DEFINE(int, ffs, (int x), __builtin_ffs(x))
DEFINE(int, ffsll, (long long x), __builtin_ffsll(x))
DEFINE(unsigned, brev, (unsigned x), __builtin_bitreverse32(x))
DEFINE(ull, brevll, (ull x), __builtin_bitreverse64(x))
DEFINE(int, mul24, (unsigned x, unsigned y), (int64_t)((int)(x << 8) >> 8) * ((int)(y << 8) >> 8))
DEFINE(unsigned, umul24, (unsigned x, unsigned y), (x & 0xffffff) * (y & 0xffffff))
DEFINE(unsigned, sad, (int x, int y, unsigned z), z + (x < y ? (unsigned)y - x : (unsigned)x - y))
DEFINE(unsigned, usad, (unsigned x, unsigned y, unsigned z), z + (x < y ? y - x : x - y))
#define BYTE(i) (unsigned)(uint8_t)(((ull)y << 32 | x) >> 8 * (s >> 4 * i & 7)) << 8 * i
DEFINE(unsigned, byte_perm, (unsigned x, unsigned y, unsigned s), BYTE(0) | BYTE(1) | BYTE(2) | BYTE(3))
DEFINE(int, mulhi, (int x, int y), (int64_t)x * y >> 32)
DEFINE(unsigned, umulhi, (unsigned x, unsigned y), (ull)x * y >> 32)
DEFINE(ull, umul64hi, (ull x, ull y), (unsigned __int128)x * y >> 64)
    // clang-format on
