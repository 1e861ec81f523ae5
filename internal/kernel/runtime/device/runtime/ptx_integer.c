// PTX's integer and bit instructions.

#include "ptx.h"

// A field's position and length should be below 256. A GPU ignores their other bits only
// in an instruction of 32 bits.
HOT u32 field_operand(u32 width, u32 operand) {
  return width == 32 ? (u8)operand : MIN(operand, 255);
}

HOT u64 insert_field(u32 width, u64 field, u64 bits, u32 position, u32 length) {
  return position < width ? bits ^ ((bits ^ field << position) & low_bits(length) << position)
                          : bits;
}

HOT u64 extract_field(PtxType type, u64 bits, u32 position, u32 length) {
  u32 width = width_of(type), kept = position < width ? MIN(length, width - position) : 0;
  u64 field = kept ? bits >> position & low_bits(kept) : 0;
  bool negative = is_signed(type) && length && bits >> MIN(position + length - 1, width - 1) & 1;
  return negative ? field | ~low_bits(kept) : field;
}

HOT u32 permute(u32 a, u32 b, u32 selectors) {
  u32 result = 0;
  for (u32 i = 0; i < 4; i++, selectors >>= 4) {
    u8 byte = ((u64)b << 32 | a) >> 8 * (selectors & 7);
    result |= (u32)(selectors & 8 ? (byte & 0x80 ? 0xff : 0) : byte) << 8 * i;
  }
  return result;
}

HOT u64 look_up(u64 a, u64 b, u64 c, u32 table) {
  u64 result = 0;
  for (u32 row = 0; row < 8; row++)
    if (table >> row & 1)
      result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
  return result;
}

HOT u32 dot_product(PtxType a_type, PtxType b_type, u32 a, u32 b, u32 sum) {
  for (u32 shift = 0; shift < 32; shift += 8)
    sum += integer_value(is_signed(a_type) ? S8 : U8, a >> shift) *
           integer_value(is_signed(b_type) ? S8 : U8, b >> shift);
  return sum;
}

HOT u32 dot_product_of_halves(PtxType a_type, PtxType b_type, u32 a, u32 b, u32 sum) {
  for (u32 i = 0; i < 2; i++)
    sum += integer_value(is_signed(a_type) ? S16 : U16, a >> 16 * i) *
           integer_value(is_signed(b_type) ? S8 : U8, b >> 8 * i);
  return sum;
}

HOT u32 find_nth_set(u32 mask, u32 base, int offset) {
  u32 wanted = offset < 0 ? -(u32)offset : (u32)offset;
  if (offset == 0)
    return base < 32 && mask >> base & 1 ? base : ~0u;
  for (u32 at = base; at < 32; at += offset < 0 ? -1 : 1)
    if (mask >> at & 1 && --wanted == 0)
      return at;
  return ~0u;
}

HOT int clamp_to_bits(int value, u32 bits, bool has_sign) {
  int most = low_bits(bits - has_sign);
  return MAX(has_sign ? -most - 1 : 0, MIN(most, value));
}

HOT u32 pack_saturated(PtxType to, u32 bits, int a, int b, u32 rest) {
  bool has_sign = is_signed(to) || to == S4;
  u64 high = clamp_to_bits(a, bits, has_sign) & low_bits(bits);
  u64 low = clamp_to_bits(b, bits, has_sign) & low_bits(bits);
  return (u64)rest << 2 * bits | high << bits | low;
}

HOT int video_element(PtxOperation operation, u32 modifiers, int x, int y) {
  switch (operation) {
  case OP_ADD:
    return x + y;
  case OP_SUB:
    return x - y;
  case OP_AVERAGE: // which rounds away from zero
    return (x + y + (x + y >= 0)) >> 1;
  case OP_SAD:
    return x < y ? y - x : x - y;
  case OP_MIN:
    return MIN(x, y);
  case OP_MAX:
    return MAX(x, y);
  default:
    return (modifiers & (x < y ? LESS : x == y ? EQUAL : GREATER)) != 0;
  }
}

HOT u32 video(PtxOperation operation, u32 bits, PtxType to, PtxType from, u32 modifiers, u32 a,
              u32 b, u32 c) {
  u32 result = modifiers & ACCUMULATE ? c : 0;
  for (u32 at = 0; at < 32; at += bits) {
    int x = extract_field(modifiers & SIGNED_FIRST ? S32 : U32, a, at, bits);
    int element = video_element(operation, modifiers, x, extract_field(from, b, at, bits));
    if (modifiers & SATURATE)
      element = clamp_to_bits(element, bits, is_signed(to));
    result += modifiers & ACCUMULATE ? (u32)element : (element & low_bits(bits)) << at;
  }
  return result;
}

// The caller keeps only as many bits of the result as its register has.
u64 irsift_ptx(PtxOperation operation, PtxType to, PtxType from, u32 modifiers, u64 a, u64 b, u64 c,
               u64 d) {
  if (operation == OP_COPYSIGN) {
    u64 sign = from == F64 ? 1ull << 63 : 1u << 31;
    return (a & sign) | (b & ~sign);
  }
  if (is_float(from) || (is_float(to) && operation == OP_CVT))
    return ptx_float(operation, to, from, modifiers, a, b, c);
  u32 width = width_of(from);
  __int128 x = integer_value(from, a), y = integer_value(from, b);
  unsigned __int128 product = (unsigned __int128)x * y;
  u64 bits = a & low_bits(width), magnitude = (x < 0 ? ~a : a) & low_bits(width);
  u32 funnel = modifiers & CLAMP ? MIN((u32)c, 32) : c & 31;
  bool holds = modifiers & (x < y ? LESS : x == y ? EQUAL : GREATER);
  switch (operation) {
  case OP_ADD:
    return modifiers & SATURATE ? saturate_integer(to, x + y) : a + b;
  case OP_SUB:
    return modifiers & SATURATE ? saturate_integer(to, x - y) : a - b;
  case OP_MUL:
    return modifiers & HIGH ? product >> width : product;
  case OP_MAD:
    if (modifiers & SATURATE)
      return saturate_integer(to, (x * y >> width) + integer_value(from, c));
    return (modifiers & HIGH ? product >> width : product) + c;
  case OP_MUL24:
    return extract_field(from, a, 0, 24) * extract_field(from, b, 0, 24) >>
           (modifiers & HIGH ? 16 : 0);
  case OP_DIV:
    return y ? x / y : -1;
  case OP_REM:
    return y ? x % y : -1;
  case OP_ABS:
    return x < 0 ? -x : x;
  case OP_NEG:
    return -a;
  case OP_MIN:
    return modifiers & RELU ? MAX(MIN(x, y), 0) : MIN(x, y);
  case OP_MAX:
    return modifiers & RELU ? MAX(MAX(x, y), 0) : MAX(x, y);
  case OP_SAD:
    return (x < y ? y - x : x - y) + c;
  case OP_AND:
    return a & b;
  case OP_OR:
    return a | b;
  case OP_XOR:
    return a ^ b;
  case OP_NOT:
    return ~a;
  case OP_SHL:
    return (u32)b < width ? a << (u32)b : 0;
  case OP_SHR:
    return x >> MIN((u32)b, width);
  case OP_SHF:
    return modifiers & LEFT ? (b << 32 | (u32)a) << funnel >> 32 : (b << 32 | (u32)a) >> funnel;
  case OP_POPC:
    return __builtin_popcountll(bits);
  case OP_CLZ:
    return bits ? __builtin_clzll(bits) - (64 - width) : width;
  case OP_BREV:
    return __builtin_bitreverse64(bits) >> (64 - width);
  case OP_BFIND:
    return !magnitude                 ? ~0u
           : modifiers & SHIFT_AMOUNT ? __builtin_clzll(magnitude) - (64 - width)
                                      : 63u - __builtin_clzll(magnitude);
  case OP_BMSK:
    return modifiers & CLAMP ? low_bits(MIN((u32)b, 32)) << MIN((u32)a, 32)
                             : low_bits(b % 32) << a % 32;
  case OP_BFE:
    return extract_field(from, a, field_operand(width, b), field_operand(width, c));
  case OP_BFI:
    return insert_field(width, a, b, field_operand(width, c), field_operand(width, d));
  case OP_PRMT:
    return permute(a, b, c);
  case OP_LOP3:
    return look_up(a, b, c, d);
  case OP_DP4A:
    return dot_product(to, from, a, b, c);
  case OP_DP2A:
    return dot_product_of_halves(to, from, a, modifiers & HIGH ? b >> 16 : b, c);
  case OP_FNS:
    return find_nth_set(a, b, c);
  case OP_PACK:
    return pack_saturated(to, d, a, b, c);
  case OP_VIDEO2:
  case OP_VIDEO4:
    return video(d, operation == OP_VIDEO2 ? 16 : 8, to, from, modifiers, a, b, c);
  case OP_SETP:
    return holds;
  case OP_SET:
    return is_float(to) ? ptx_float(OP_CVT, to, U32, 0, holds, 0, 0) : -(u64)holds;
  default:
    return modifiers & SATURATE ? saturate_integer(to, x) : (u64)x;
  }
}
