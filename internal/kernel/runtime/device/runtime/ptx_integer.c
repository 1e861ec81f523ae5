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

// The caller keeps only as many bits of the result as its register has.
u64 irsift_ptx(PtxOperation operation, PtxType to, PtxType from, u32 modifiers, u64 a, u64 b, u64 c,
               u64 d) {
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
  case OP_SETP:
    return holds;
  case OP_SET:
    return is_float(to) ? ptx_float(OP_CVT, to, U32, 0, holds, 0, 0) : -(u64)holds;
  default:
    return modifiers & SATURATE ? saturate_integer(to, x) : (u64)x;
  }
}
