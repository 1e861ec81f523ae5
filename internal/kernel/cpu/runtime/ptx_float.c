// PTX's floating-point instructions. Approximate ones are computed exactly.

#include <fenv.h>
#include <math.h>

#include "ptx.h"

HOT double decode(PtxType type, u32 modifiers, u64 bits) {
  if (type == F64)
    return __builtin_bit_cast(double, bits);
  if (type == F16) {
    u32 magnitude = bits & 0x7fff;
    float value = magnitude >= 0x7c00 ? (magnitude > 0x7c00 ? NAN : INFINITY)
                                      : __builtin_bit_cast(float, magnitude << 13) * 0x1p112f;
    return (bits & 0x8000 ? -1 : 1) * (modifiers & FLUSH && magnitude < 0x400 ? 0 : value);
  }
  float value = __builtin_bit_cast(float, (u32)(type == BF16 ? bits << 16 : bits));
  return modifiers & FLUSH && fabsf(value) < 0x1p-126f ? copysignf(0, value) : value;
}

HOT double round_to_integer(double x, Rounding rounding) {
  return rounding == NEAREST   ? nearbyint(x)
         : rounding == TO_ZERO ? trunc(x)
         : rounding == DOWN    ? floor(x)
                               : ceil(x);
}

// Rounds to a binary format with that many bits of fraction and of exponent.
static u64 narrow(double x, int fraction, int exponent_bits, Rounding rounding) {
  u64 bits = __builtin_bit_cast(u64, x), sign = bits >> 63 << (fraction + exponent_bits);
  u64 infinity = low_bits(exponent_bits) << fraction;
  if (isnan(x) || isinf(x))
    return isnan(x) ? low_bits(fraction + exponent_bits) : sign | infinity;
  int bias = (1 << (exponent_bits - 1)) - 1;
  int exponent = MAX((int)(bits >> 52 & 0x7ff) - 1023, 1 - bias);
  double steps = fabs(round_to_integer(ldexp(x, fraction - exponent), rounding));
  u64 magnitude = ((u64)(exponent + bias - 1) << fraction) + (u64)steps;
  bool away = rounding == NEAREST || rounding == (sign ? DOWN : UP);
  return sign | MIN(magnitude, infinity - !away);
}

HOT u64 encode(PtxType type, u32 modifiers, double x) {
  Rounding rounding = modifiers & ROUNDING_MASK;
  if (modifiers & SATURATE)
    x = x > 0 ? MIN(x, 1) : 0;
  if (modifiers & RELU && x < 0)
    x = 0;
  if (modifiers & FLUSH && type != F64 && fabs(x) < (type == F16 ? 0x1p-14 : 0x1p-126))
    x = copysign(0, x);
  if (type == F64)
    return __builtin_bit_cast(u64, x);
  if (type == F32)
    return rounding == NEAREST ? __builtin_bit_cast(u32, (float)x) : narrow(x, 23, 8, rounding);
  return type == F16 ? narrow(x, 10, 5, rounding) : narrow(x, 7, 8, rounding);
}

HOT double compute(PtxOperation operation, u32 modifiers, double a, double b, double c) {
  switch (operation) {
  case OP_ADD:
    return a + b;
  case OP_SUB:
    return a - b;
  case OP_MUL:
    return a * b;
  case OP_MAD:
    return fma(a, b, c);
  case OP_DIV:
    return a / b;
  case OP_ABS:
    return fabs(a);
  case OP_NEG:
    return -a;
  case OP_MIN:
    return modifiers & KEEP_NAN && isunordered(a, b) ? NAN : fmin(a, b);
  case OP_MAX:
    return modifiers & KEEP_NAN && isunordered(a, b) ? NAN : fmax(a, b);
  case OP_RCP:
    return 1 / a;
  case OP_SQRT:
    return sqrt(a);
  case OP_RSQRT:
    return 1 / sqrt(a);
  case OP_SIN:
    return sin(a);
  case OP_COS:
    return cos(a);
  case OP_LG2:
    return log2(a);
  case OP_EX2:
    return exp2(a);
  default:
    return tanh(a);
  }
}

// Rounding twice in one direction is the same as once, so narrower types can go through this.
static __attribute__((noinline)) double compute_directed(PtxOperation operation, u32 modifiers,
                                                         volatile double a, volatile double b,
                                                         volatile double c) {
  fesetround(
      (int[]){FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD}[modifiers & ROUNDING_MASK]);
  volatile double result = compute(operation, modifiers, a, b, c);
  fesetround(FE_TONEAREST);
  return result;
}

HOT u64 convert(PtxType to, PtxType from, u32 modifiers, u64 bits) {
  Rounding rounding = modifiers & ROUNDING_MASK;
  if (!is_float(from)) {
    __int128 exact = integer_value(from, bits);
    double x = is_signed(from) ? (double)(i64)exact : (double)(u64)exact;
    bool down = rounding == DOWN || (rounding == TO_ZERO && exact > 0);
    if (rounding != NEAREST && (down ? (__int128)x > exact : (__int128)x < exact))
      x = nextafter(x, down ? -INFINITY : INFINITY);
    return encode(to, modifiers, x);
  }
  double x = decode(from, modifiers, bits);
  if (modifiers & TO_INTEGER || !is_float(to))
    x = round_to_integer(x, rounding);
  if (is_float(to))
    return encode(to, modifiers, x);
  return isnan(x) ? 0 : saturate_integer(to, (__int128)MAX(-0x1p65, MIN(0x1p65, x)));
}

HOT u64 scalar(PtxOperation operation, PtxType to, PtxType from, u32 modifiers, u64 a, u64 b,
               u64 c) {
  if (operation == OP_CVT)
    return convert(to, from, modifiers, a);
  double x = decode(from, modifiers, a), y = decode(from, modifiers, b),
         z = decode(from, modifiers, c);
  if (operation == OP_SETP || operation == OP_SET) {
    bool holds = modifiers & (x < y ? LESS : x == y ? EQUAL : x > y ? GREATER : UNORDERED);
    return operation == OP_SETP ? holds : is_float(to) ? encode(to, 0, holds) : -(u64)holds;
  }
  return encode(to, modifiers,
                (modifiers & ROUNDING_MASK) == NEAREST
                    ? compute(operation, modifiers, x, y, z)
                    : compute_directed(operation, modifiers, x, y, z));
}

HOT PtxType half_of(PtxType type) { return type == F16X2 ? F16 : type == BF16X2 ? BF16 : type; }

__attribute__((always_inline)) u64 ptx_float(PtxOperation operation, PtxType to, PtxType from,
                                             u32 modifiers, u64 a, u64 b, u64 c) {
  if (to == half_of(to) && from == half_of(from))
    return scalar(operation, to, from, modifiers, a, b, c);
  // A conversion to a pair takes its upper half first.
  bool packs = operation == OP_CVT;
  u64 low = scalar(operation, half_of(to), half_of(from), modifiers, packs ? b : a, b, c);
  u64 high = scalar(operation, half_of(to), half_of(from), modifiers, packs ? a : a >> 16, b >> 16,
                    c >> 16);
  return (low & 0xffff) | (high & 0xffff) << 16;
}
