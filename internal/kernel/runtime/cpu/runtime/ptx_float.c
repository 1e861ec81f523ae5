// PTX's floating-point instructions. Approximate ones are computed exactly.

#include <fenv.h>

#include "float_format.h"
#include "runtime.h"

// Returns a + b rounded to odd: if it is inexact, its last bit is set. Unlike the nearest
// double, that never looks like a tie when it is rounded again to a narrower type.
HOT double add_to_odd(double a, double b) {
  double sum = a + b, b_part = sum - a, error = (a - (sum - b_part)) + (b - b_part);
  u64 bits = __builtin_bit_cast(u64, sum);
  if (isfinite(sum) && error != 0)
    bits = (bits - ((error < 0) != (sum < 0))) | 1;
  return __builtin_bit_cast(double, bits);
}

// Takes a number over NaN, and orders -0 before +0.
HOT double extreme(bool least, u32 modifiers, double a, double b) {
  if (unlikely(isunordered(a, b)))
    return modifiers & KEEP_NAN ? NAN : isnan(a) ? b : a;
  if (unlikely(a == b))
    return !!signbit(a) == least ? a : b;
  return least ? MIN(a, b) : MAX(a, b);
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
    // div.approx multiplies by the reciprocal, which beyond this is flushed to zero.
    return modifiers & APPROXIMATE && fabs(b) > 0x1p126 ? a * copysign(0, b) : a / b;
  case OP_ABS:
    return fabs(a);
  case OP_NEG:
    return -a;
  case OP_MIN:
  case OP_MAX:
    return extreme(operation == OP_MIN, modifiers, a, b);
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
static NOINLINE double compute_directed(PtxOperation operation, u32 modifiers, volatile double a,
                                        volatile double b, volatile double c) {
  fesetround(
      (int[]){FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD}[modifiers & ROUNDING_MASK]);
  volatile double result = compute(operation, modifiers, a, b, c);
  fesetround(FE_TONEAREST);
  return result;
}

HOT u64 calculate(PtxOperation operation, PtxType to, u32 modifiers, double a, double b, double c) {
  if ((modifiers & ROUNDING_MASK) != NEAREST)
    return encode(to, modifiers, compute_directed(operation, modifiers, a, b, c));
  if (operation == OP_MAD && to != F64)
    return encode(to, modifiers, add_to_odd(a * b, c)); // the product is exact
  return encode(to, modifiers, compute(operation, modifiers, a, b, c));
}

HOT u64 from_integer(PtxType to, PtxType from, u32 modifiers, u64 bits) {
  __int128 exact = integer_value(from, bits);
  if (width_of(from) < 64)
    return encode(to, modifiers, (i64)exact);
  // Each half fits a double, so only their sum is rounded.
  return calculate(OP_MAD, to, modifiers, (i64)(exact >> 32), 0x1p32, (u32)exact);
}

HOT u64 to_integer(PtxType to, PtxType from, Rounding rounding, double x) {
  u32 width = width_of(to), digits = width - is_signed(to);
  if (unlikely(isnan(x)))
    return from == F64 || width == 64 ? 1ull << (width - 1) : 0;
  if (rounding != TO_ZERO)
    x = round_to_integer(x, rounding);
  if (unlikely(x >= power_of_two(digits)))
    return low_bits(digits);
  x = MAX(x, is_signed(to) ? -power_of_two(digits) : 0);
  return to == U64 ? (u64)x : digits < 32 ? (u64)(int)x : (u64)(i64)x;
}

// A double that is NaN keeps its sign and the top of its payload, and becomes quiet.
HOT u64 narrow_nan(Format f, u64 bits) {
  u64 payload = bits >> (52 - f.fraction) & low_bits(f.fraction);
  return (bits >> 63) * sign_of(f) | infinity_of(f) | 1ull << (f.fraction - 1) | payload;
}

HOT u32 to_tf32(u32 modifiers, u32 bits) {
  const u32 dropped = low_bits(13), sign = bits & 1u << 31, infinity = 0x7f800000;
  u32 magnitude = bits ^ sign;
  if (magnitude > infinity)
    return nan_of(format_of(F32)) & ~dropped;
  if ((modifiers & ROUNDING_MASK) == NEAREST)
    magnitude += dropped / 2 + (modifiers & TIES_AWAY ? 1 : magnitude >> 13 & 1);
  return (sign | (modifiers & FINITE ? MIN(magnitude, infinity - 1) : magnitude)) & ~dropped;
}

HOT u64 convert(PtxType to, PtxType from, u32 modifiers, u64 bits) {
  if (to == TF32)
    return to_tf32(modifiers, bits);
  if (!is_float(from))
    return from_integer(to, from, modifiers, bits);
  bool only_moves = to == F32 && !(modifiers & (FLUSH | SATURATE | TO_INTEGER));
  if (only_moves && (from == F32 || from == BF16))
    return from == BF16 ? bits << 16 : bits;
  // Here .ftz applies only to single precision, and a GPU ignores it on the way to half.
  double x = decode(from, from == F32 && to != F16 ? modifiers : 0, bits);
  if (!is_float(to))
    return to_integer(to, from, modifiers & ROUNDING_MASK, x);
  if (unlikely(isnan(x)) && from == F64 && to != F64 && !(modifiers & SATURATE))
    return narrow_nan(format_of(to), bits);
  if (modifiers & TO_INTEGER) {
    x = round_to_integer(x, modifiers & ROUNDING_MASK);
    modifiers &= ~ROUNDING_MASK;
  }
  return encode(to, to == F32 ? modifiers : modifiers & ~FLUSH, x);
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
  return calculate(operation, to, modifiers, x, y, z);
}

HOT bool is_pair(PtxType type) { return type >= F16X2 && type <= E5M2X2; }
HOT u32 half_width(PtxType pair) { return pair == E4M3X2 || pair == E5M2X2 ? 8 : 16; }
HOT PtxType half_of(PtxType type) {
  return type == F16X2    ? F16
         : type == BF16X2 ? BF16
         : type == E4M3X2 ? E4M3
         : type == E5M2X2 ? E5M2
                          : type;
}

ALWAYS_INLINE u64 ptx_float(PtxOperation operation, PtxType to, PtxType from, u32 modifiers, u64 a,
                            u64 b, u64 c) {
  if (!is_pair(to) && !is_pair(from))
    return scalar(operation, to, from, modifiers, a, b, c);
  // A conversion of two numbers to a pair takes the upper half first.
  bool packs = !is_pair(from);
  u32 shift = half_width(from), width = half_width(to);
  u64 low = scalar(operation, half_of(to), half_of(from), modifiers, packs ? b : a, b, c);
  u64 high = scalar(operation, half_of(to), half_of(from), modifiers, packs ? a : a >> shift,
                    b >> shift, c >> shift);
  return (low & low_bits(width)) | (high & low_bits(width)) << width;
}
