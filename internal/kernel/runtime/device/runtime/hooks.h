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

enum { WARP = 32, MAX_BLOCK = 1024, MAX_LOCALS = 256 };

enum {
  THREAD_WORK = 4,   // the cost of a thread, in loop iterations
  WORK_PATIENCE = 8, // a case may do this many times the work that makes a hang
};

typedef enum { GLOBAL, SHARED, DYNAMIC_SHARED, CONSTANT, LOCAL } Space;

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
extern const u32 irsift_most_locals; // that a thread can have alive there
extern const u32 irsift_uses_warps;  // whether it has any warp operation
void irsift_thread(const u8 *parameters);

// A kernel sees tagged pointers: an object's id in the top 16 bits, and below it
// an offset from the middle of the range, so that it may stray either way.
enum { ID_SHIFT = 48, FIRST_LOCAL = 0xf000 };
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

// How an access uses memory.
enum { READS = 1, WRITES = 2, FLOATS = 4, COPIES = 8 };

// The number of an access's site carries these flags.
enum { SITE_MASK = (1 << 15) - 1, ATOMIC = 1 << 15, VOLATILE = 1 << 16, BLOCK_SCOPE = 1 << 17 };

// Completes the fault of an access. wrap and overflow are the sites at which its
// index wrapped legally, or overflowed. local is null unless it points to one.
HOT void describe_access(Fault *fault, u64 pointer, u32 alignment, u32 wrap, u32 overflow,
                         u64 object_size, const Local *local) {
  fault->object = pointer >> ID_SHIFT, fault->offset = pointer - pointer_to(fault->object);
  fault->object_size = local ? local->size : object_size;
  fault->kind = overflow                                                         ? INTEGER_OVERFLOW
                : pointer % alignment && offset_of(pointer) < fault->object_size ? MISALIGNED
                                                                                 : OUT_OF_BOUNDS;
  fault->cause = overflow ? overflow : wrap;
  fault->detail = local ? local->site : 0;
}

typedef enum {
  WARP_SYNC,
  SHUFFLE_INDEX,
  SHUFFLE_UP,
  SHUFFLE_DOWN,
  SHUFFLE_BUTTERFLY,
  VOTE_ALL,
  VOTE_ANY,
  VOTE_UNIFORM,
  VOTE_BALLOT,
  MATCH_ANY,
  MATCH_ALL,
  REDUCE_ADD,
  REDUCE_MIN,
  REDUCE_MAX,
  REDUCE_UNSIGNED_MIN,
  REDUCE_UNSIGNED_MAX,
  REDUCE_AND,
  REDUCE_OR,
  REDUCE_XOR,
} WarpOperation;

#define PREDICATE (1ull << 32) // the second result of a shuffle or of MATCH_ALL
