// Converts between doubles and the bits of each floating-point type.
#pragma once

#include <math.h>

#include "ptx.h"

// A Format is a binary floating-point type.
typedef struct {
  int fraction, exponent; // their bits
} Format;

HOT Format format_of(PtxType type) {
  return type == F64    ? (Format){52, 11}
         : type == F32  ? (Format){23, 8}
         : type == BF16 ? (Format){7, 8}
         : type == F16  ? (Format){10, 5}
         : type == E5M2 ? (Format){2, 5}
                        : (Format){3, 4};
}

HOT u64 sign_of(Format f) { return 1ull << (f.fraction + f.exponent); }
HOT u64 infinity_of(Format f) { return low_bits(f.exponent) << f.fraction; }
HOT int bias_of(Format f) { return (1 << (f.exponent - 1)) - 1; }
HOT u64 nan_of(Format f) { return sign_of(f) - 1; } // PTX's canonical one
HOT double power_of_two(int n) { return __builtin_bit_cast(double, (u64)(1023 + n) << 52); }

// Applies .ftz, which makes a subnormal number zero.
HOT u64 flush(PtxType type, u32 modifiers, u64 bits) {
  Format f = format_of(type);
  return modifiers & FLUSH && !(bits & infinity_of(f)) ? bits & sign_of(f) : bits;
}

HOT double decode(PtxType type, u32 modifiers, u64 bits) {
  bits = flush(type, modifiers, bits);
  if (type == F64)
    return __builtin_bit_cast(double, bits);
  if (type == F32 || type == BF16)
    return __builtin_bit_cast(float, (u32)(type == BF16 ? bits << 16 : bits));
  Format f = format_of(type);
  u32 magnitude = bits & (sign_of(f) - 1);
  double value = __builtin_bit_cast(float, magnitude << (23 - f.fraction));
  value *= power_of_two(127 - bias_of(f));
  if (type == E4M3 ? magnitude == nan_of(f) : magnitude >= infinity_of(f)) // E4M3 has no infinity
    value = magnitude == infinity_of(f) ? INFINITY : NAN;
  return bits & sign_of(f) ? -value : value;
}

HOT double round_to_integer(double x, Rounding rounding) {
  return rounding == NEAREST   ? nearbyint(x)
         : rounding == TO_ZERO ? trunc(x)
         : rounding == DOWN    ? floor(x)
                               : ceil(x);
}

// Rounds a number, which is not NaN, to a type narrower than double.
HOT u64 narrow(PtxType type, u32 modifiers, double x) {
  Format f = format_of(type);
  Rounding rounding = modifiers & ROUNDING_MASK;
  u64 sign = signbit(x) ? sign_of(f) : 0, beyond = type == E4M3 ? nan_of(f) : infinity_of(f);
  bool away = isinf(x) || rounding == NEAREST || rounding == (sign ? DOWN : UP);
  u64 most = away && !(modifiers & FINITE) ? beyond : beyond - 1;
  int exponent = MAX((int)(__builtin_bit_cast(u64, x) >> 52 & 0x7ff) - 1023, 1 - bias_of(f));
  double steps = x * power_of_two(f.fraction - exponent);
  // Adding 2^52 rounds to the nearest integer and leaves it in the low bits, with no call or
  // branch.
  steps = fabs(rounding == NEAREST ? steps : round_to_integer(steps, rounding)) + 0x1p52;
  u32 magnitude =
      ((u32)(exponent + bias_of(f) - 1) << f.fraction) + (u32) __builtin_bit_cast(u64, steps);
  return sign | (exponent > bias_of(f) + 1 ? most : MIN(magnitude, most));
}

// A GPU flushes a result that is below the normal numbers once it is rounded to their precision,
// even if rounding it as a subnormal number would give the least of them.
HOT bool is_tiny(PtxType type, u32 modifiers, double x) {
  Format f = format_of(type);
  double steps = x * power_of_two(bias_of(f) + f.fraction);
  return fabs(round_to_integer(steps, modifiers & ROUNDING_MASK)) < power_of_two(f.fraction + 1);
}

HOT u64 encode(PtxType type, u32 modifiers, double x) {
  if (modifiers & SATURATE)
    x = x > 0 ? MIN(x, 1) : 0;
  if (modifiers & RELU && x <= 0)
    x = 0;
  if (type == F64)
    return flush(type, modifiers, __builtin_bit_cast(u64, x));
  if (isnan(x))
    return nan_of(format_of(type));
  if (modifiers & FLUSH && is_tiny(type, modifiers, x))
    x = copysign(0, x);
  bool is_plain = type == F32 && (modifiers & ROUNDING_MASK) == NEAREST;
  return is_plain ? __builtin_bit_cast(u32, (float)x) : narrow(type, modifiers, x);
}
