// What package instrument and a runtime agree on.
#pragma once

#include <stdbool.h>

#include "wire.h"

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define HOT static inline __attribute__((always_inline))
#define COLD __attribute__((noinline, cold))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

// BEGIN GENERATED from hooks.go, which explains the constants. Edit that, and run go generate.
enum {
  WARP = 32,
  MAX_BLOCK = 1024,
  MAX_LOCALS = 4000,
  MAX_VECTOR_LOCALS = 256,
  THREAD_WORK = 4,
  WORK_FACTOR = 8,
};
typedef enum {
  GLOBAL = 0,
  SHARED = 1,
  DYNAMIC_SHARED = 2,
  CONSTANT = 3,
  LOCAL = 4,
} Space;
enum {
  ID_SHIFT = 48,
  FIRST_LOCAL = 61440,
};
typedef enum {
  READS = 1,
  WRITES = 2,
  FLOATS = 4,
  COPIES = 8,
  SWAPS = 16,
  FETCHES = 32,
} AccessFlags;
enum {
  SITE_MASK = 32767,
};
typedef enum {
  ATOMIC = 32768,
  VOLATILE = 65536,
  BLOCK_SCOPE = 131072,
  TESTED = 98304,
} SiteFlags;
typedef enum {
  ACQUIRES = 1,
  RELEASES = 2,
  WITHIN_BLOCK = 4,
  OBSERVES = 8,
  POLLS = 16,
  REPLACES = 32,
  UPDATES = 64,
} Semantics;
typedef enum {
  BARRIER_ALIGNED = 1,
  BARRIER_ARRIVES = 2,
} BarrierFlags;
enum {
  NAMED_BARRIERS = 16,
};
typedef enum {
  REG_TID_X = 0,
  REG_TID_Y = 1,
  REG_TID_Z = 2,
  REG_CTAID_X = 3,
  REG_CTAID_Y = 4,
  REG_CTAID_Z = 5,
  REG_NTID_X = 6,
  REG_NTID_Y = 7,
  REG_NTID_Z = 8,
  REG_NCTAID_X = 9,
  REG_NCTAID_Y = 10,
  REG_NCTAID_Z = 11,
  REG_THREAD = 12,
  REG_DYNAMIC_SMEM_SIZE = 13,
} SpecialRegister;
typedef enum {
  WARP_SYNC = 0,
  SHUFFLE_INDEX = 1,
  SHUFFLE_UP = 2,
  SHUFFLE_DOWN = 3,
  SHUFFLE_BUTTERFLY = 4,
  VOTE_ALL = 5,
  VOTE_ANY = 6,
  VOTE_UNIFORM = 7,
  VOTE_BALLOT = 8,
  MATCH_ANY = 9,
  MATCH_ALL = 10,
  REDUCE_ADD = 11,
  REDUCE_MIN = 12,
  REDUCE_MAX = 13,
  REDUCE_UNSIGNED_MIN = 14,
  REDUCE_UNSIGNED_MAX = 15,
  REDUCE_AND = 16,
  REDUCE_OR = 17,
  REDUCE_XOR = 18,
} WarpOperation;
#define PREDICATE 0x100000000ull
// END GENERATED

// What package instrument defines for each kernel.
typedef struct {
  const u8 *initial;
  u64 size, space;
} Variable;
extern const Variable irsift_variables[]; // the first is object 1
extern const u32 irsift_variable_count, irsift_edge_count, irsift_feature_count;
extern const u32 irsift_comparison_count, irsift_stack_bytes;
extern const u32 irsift_granule;     // the size of the narrowest access
extern const u32 irsift_most_depth;  // of calls, on a GPU
extern const u32 irsift_most_stack;  // the bytes that those calls may take
extern const u32 irsift_most_locals; // that a thread can have alive
extern const u32 irsift_uses_warps;  // whether it has any warp operation
// Whether it has any fence, ordered atomic, volatile access or named barrier; and any of the last.
extern const u32 irsift_synchronises, irsift_names_barriers;
void irsift_thread(const u8 *parameters);

// A kernel sees tagged pointers: an object's id in the top 16 bits, and below it
// an offset from the middle of the range, so that it may stray either way.
HOT u64 pointer_to(u64 id) { return id << ID_SHIFT | 1ull << (ID_SHIFT - 1); }

// A negative offset comes out as a huge one, so that one comparison checks both bounds.
HOT u64 offset_of(u64 pointer) {
  return (pointer ^ pointer_to(0)) << (64 - ID_SHIFT) >> (64 - ID_SHIFT);
}

HOT bool fits(u64 offset, u64 size, u64 limit) { return offset < limit && size <= limit - offset; }

HOT Space space_of(u64 id) {
  if (id - 1 >= irsift_variable_count)
    return id >= FIRST_LOCAL ? LOCAL : GLOBAL;
  return irsift_variables[id - 1].space == DYNAMIC_SHARED ? SHARED : irsift_variables[id - 1].space;
}

// A Local is an array or a struct on a thread's stack.
typedef struct {
  u8 *base;
  u32 size, site;
} Local;

// Completes the fault of an access. wrap and overflow are the sites at which its
// index wrapped legally, or overflowed. local is null unless it points to one.
HOT void describe_access(Fault *fault, u64 pointer, u32 alignment, u32 wrap, u32 overflow,
                         u64 object_size, const Local *local) {
  fault->object = pointer >> ID_SHIFT;
  fault->offset = pointer - pointer_to(fault->object);
  fault->object_size = local ? local->size : object_size;
  fault->kind = overflow                                                         ? INTEGER_OVERFLOW
                : pointer % alignment && offset_of(pointer) < fault->object_size ? MISALIGNED
                                                                                 : OUT_OF_BOUNDS;
  fault->cause = overflow ? overflow : wrap;
  fault->detail = local ? local->site : 0;
}
