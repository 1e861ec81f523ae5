// PTX's arithmetic, for inline assembly and NVVM intrinsics. Registers are bit
// patterns. The operation and its modifiers are constants, so each call inlines to the few
// instructions that it needs.
#pragma once

#include "hooks.h"

// BEGIN GENERATED from ptx.go, which explains the constants. Edit that, and run go generate.
typedef enum {
  U8 = 0,
  U16 = 1,
  U32 = 2,
  U64 = 3,
  S8 = 4,
  S16 = 5,
  S32 = 6,
  S64 = 7,
  F16 = 8,
  BF16 = 9,
  F32 = 10,
  F64 = 11,
  E4M3 = 12,
  E5M2 = 13,
  F16X2 = 14,
  BF16X2 = 15,
  E4M3X2 = 16,
  E5M2X2 = 17,
  PRED = 18,
  TF32 = 19,
  S4 = 20,
  U4 = 21,
  B1 = 22,
} PtxType;
typedef enum {
  OP_ADD = 0,
  OP_SUB = 1,
  OP_MUL = 2,
  OP_MAD = 3,
  OP_DIV = 4,
  OP_REM = 5,
  OP_ABS = 6,
  OP_NEG = 7,
  OP_MIN = 8,
  OP_MAX = 9,
  OP_AND = 10,
  OP_OR = 11,
  OP_XOR = 12,
  OP_NOT = 13,
  OP_SHL = 14,
  OP_SHR = 15,
  OP_POPC = 16,
  OP_CLZ = 17,
  OP_BREV = 18,
  OP_BFIND = 19,
  OP_BMSK = 20,
  OP_BFE = 21,
  OP_BFI = 22,
  OP_PRMT = 23,
  OP_LOP3 = 24,
  OP_SHF = 25,
  OP_SAD = 26,
  OP_DP4A = 27,
  OP_MUL24 = 28,
  OP_SETP = 29,
  OP_SET = 30,
  OP_CVT = 31,
  OP_RCP = 32,
  OP_SQRT = 33,
  OP_RSQRT = 34,
  OP_SIN = 35,
  OP_COS = 36,
  OP_LG2 = 37,
  OP_EX2 = 38,
  OP_TANH = 39,
  OP_DP2A = 40,
  OP_FNS = 41,
  OP_COPYSIGN = 42,
  OP_PACK = 43,
  OP_VIDEO2 = 44,
  OP_VIDEO4 = 45,
  OP_AVERAGE = 46,
} PtxOperation;
typedef enum {
  NEAREST = 0,
  TO_ZERO = 1,
  DOWN = 2,
  UP = 3,
} Rounding;
typedef enum {
  ROUNDING_MASK = 3,
  TO_INTEGER = 4,
  SATURATE = 8,
  FLUSH = 16,
  RELU = 32,
  KEEP_NAN = 64,
  HIGH = 128,
  LEFT = 256,
  CLAMP = 512,
  SHIFT_AMOUNT = 1024,
  FINITE = 2048,
  LESS = 4096,
  EQUAL = 8192,
  GREATER = 16384,
  UNORDERED = 32768,
  APPROXIMATE = 65536,
  TIES_AWAY = 131072,
  ACCUMULATE = 262144,
  SIGNED_FIRST = 524288,
} Modifiers;
// END GENERATED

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
