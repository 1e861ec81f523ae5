// PTX's arithmetic, for inline assembly and NVVM intrinsics. Registers are bit
// patterns. The operation and its modifiers are constants, as package instrument numbers
// them, so each call inlines to the few instructions that it needs.
#pragma once

#include "hooks.h"

typedef enum {
  U8,
  U16,
  U32,
  U64,
  S8,
  S16,
  S32,
  S64,
  F16,
  BF16,
  F32,
  F64,
  E4M3,
  E5M2,
  F16X2,
  BF16X2,
  E4M3X2,
  E5M2X2,
  PRED
} PtxType;

typedef enum {
  OP_ADD,
  OP_SUB,
  OP_MUL,
  OP_MAD,
  OP_DIV,
  OP_REM,
  OP_ABS,
  OP_NEG,
  OP_MIN,
  OP_MAX,
  OP_AND,
  OP_OR,
  OP_XOR,
  OP_NOT,
  OP_SHL,
  OP_SHR,
  OP_POPC,
  OP_CLZ,
  OP_BREV,
  OP_BFIND,
  OP_BMSK,
  OP_BFE,
  OP_BFI,
  OP_PRMT,
  OP_LOP3,
  OP_SHF,
  OP_SAD,
  OP_DP4A,
  OP_MUL24,
  OP_SETP,
  OP_SET,
  OP_CVT,
  OP_RCP,
  OP_SQRT,
  OP_RSQRT,
  OP_SIN,
  OP_COS,
  OP_LG2,
  OP_EX2,
  OP_TANH,
} PtxOperation;

typedef enum { NEAREST, TO_ZERO, DOWN, UP } Rounding;

enum {
  ROUNDING_MASK = 3,
  TO_INTEGER = 1 << 2,
  SATURATE = 1 << 3,
  FLUSH = 1 << 4,
  RELU = 1 << 5,
  KEEP_NAN = 1 << 6,
  HIGH = 1 << 7,
  LEFT = 1 << 8,
  CLAMP = 1 << 9,
  SHIFT_AMOUNT = 1 << 10,
  FINITE = 1 << 11,
  // A comparison is the set of relations for which it holds.
  LESS = 1 << 12,
  EQUAL = 1 << 13,
  GREATER = 1 << 14,
  UNORDERED = 1 << 15,
  APPROXIMATE = 1 << 16,
};

HOT bool is_signed(PtxType type) { return type >= S8 && type <= S64; }
HOT bool is_float(PtxType type) { return type >= F16 && type <= E5M2X2; }
HOT u32 width_of(PtxType type) { return type == PRED ? 1 : 8u << type % 4; } // of an integer type
HOT u64 low_bits(u32 count) { return count >= 64 ? ~0ull : (1ull << count) - 1; }

// Returns the value of a register of an integer type.
HOT __int128 integer_value(PtxType type, u64 bits) {
  u32 spare = 64 - width_of(type);
  return is_signed(type) ? (__int128)((i64)(bits << spare) >> spare) : bits << spare >> spare;
}

HOT u64 saturate_integer(PtxType type, __int128 value) {
  __int128 most = low_bits(width_of(type) - is_signed(type));
  return MAX(is_signed(type) ? -most - 1 : 0, MIN(most, value));
}

u64 ptx_float(PtxOperation operation, PtxType to, PtxType from, u32 modifiers, u64 a, u64 b, u64 c);
