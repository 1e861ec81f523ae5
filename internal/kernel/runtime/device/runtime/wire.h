// What a runtime and package device exchange. Both sides are little-endian, and
// each struct is a multiple of 8 bytes with no hidden padding. Arrays are padded to 8.
#pragma once

#include <stdint.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int64_t i64;

// BEGIN GENERATED from wire.go, which explains the constants. Edit that, and run go generate.
typedef enum {
  THOROUGH = 1,
  INSPECT = 2,
  TRY_LOCALS = 4,
} Options;
typedef enum {
  NO_FAULT = 0,
  OUT_OF_BOUNDS = 1,
  MISALIGNED = 2,
  UNINITIALIZED_READ = 3,
  DATA_RACE = 4,
  SAME_VALUE_RACE = 5,
  BARRIER_DIVERGENCE = 6,
  LANE_OUTSIDE_MASK = 7,
  LANE_NEVER_ARRIVES = 8,
  ABSENT_LANE_VALUE = 9,
  INTEGER_OVERFLOW = 10,
  ASSERTION = 11,
  HANG = 12,
  SKIPPED_BARRIER = 13,
  DIVISION_BY_ZERO = 14,
  TOO_MUCH_WORK = 15,
  TOO_MUCH_STACK = 16,
  WAITS_FOR_UNRUN_BLOCK = 17,
  TOO_MUCH_MEMORY = 18,
  OUTPUT_MISMATCH = 19,
  WORKER_FAILURE = 20,
  VOLATILE_RACE = 21,
  QUIET_VOLATILE_RACE = 22,
  BARRIER_DEADLOCK = 23,
  RESTRICT_ALIAS = 24,
  RESTRICT_IN_PLACE = 25,
  NON_FINITE = 26,
  BARRIER_AWAITS_EXITED = 27,
  MATRIX_LACKS_LANES = 28,
  MATRIX_OPERANDS_DIFFER = 29,
  INCOMPLETE_WARPGROUP = 30,
  IN_FLIGHT_READ = 31,
  IN_FLIGHT_WRITE = 32,
  MISSING_PROXY_FENCE = 33,
  NOT_SHARED = 34,
  INVALID_MBARRIER = 35,
  MBARRIER_COUNT = 36,
  MBARRIER_OVERRUN = 37,
  MBARRIER_LACKS_ARRIVALS = 38,
  MBARRIER_LACKS_BYTES = 39,
  INVALID_BULK_SIZE = 40,
  INVALID_TENSOR_MAP = 41,
  ABSENT_BLOCK = 42,
  INVALID_TEXTURE = 43,
  OUTSIDE_SURFACE = 44,
} FaultKind;
enum {
  ONLY_OUTPUTS_CHANGED = 1,
  RAN_TO_END = 2,
  ONLY_COPIED = 4,
};
enum {
  INFINITY_MASK = 65535,
  IS_NAN = 65536,
  FROM_INFINITY = 131072,
};
enum {
  NAN_MATTERS = 1,
  INFINITY_MATTERS = 2,
};
enum {
  LOST_SHIFT = 16,
};
enum {
  LARGEST_OUTPUT = 16777216,
};
// END GENERATED

static inline u64 padded(u64 bytes) { return (bytes + 7) / 8 * 8; }

// A request is a Batch, the features seen so far, and a Launch for each case.
typedef struct {
  u32 cases, options;
  u64 iteration_limit; // loop iterations with no thread finishing, before a hang
} Batch;

// A Launch is followed by the parameters, then by an Argument for each object.
typedef struct {
  u32 grid[3], block[3];
  u32 shared_bytes, schedule, parameter_bytes, arguments;
} Launch;

// An Argument is followed by its content, which repeats to fill the object. With
// no content, the object starts unwritten.
typedef struct {
  u32 id, element_size;
  u64 size, content_bytes;
  u64 padding; // a bit for each byte of an element that holds no value
} Argument;

static inline const Argument *first_argument(const Launch *launch) {
  return (const Argument *)((const u8 *)(launch + 1) + launch->parameter_bytes);
}

static inline const Argument *after_argument(const Argument *argument) {
  return (const Argument *)((const u8 *)(argument + 1) + padded(argument->content_bytes));
}

static inline const Launch *after_launch(const Launch *launch) {
  const Argument *argument = first_argument(launch);
  for (u32 i = 0; i < launch->arguments; i++)
    argument = after_argument(argument);
  return (const Launch *)argument;
}

// The rest of a request, which older runtimes ignore, is FiniteFloats in the order of their cases.
// Each names floats of an object that must be finite if the kernel writes them.
typedef struct {
  u32 case_index;
  u16 object, type; // a PtxType
  u32 offset, stride;
} FiniteFloats;

typedef struct {
  u32 site, thread, block[3];
} Actor;

typedef struct {
  u32 kind, object;
  Actor actor, other;
  u32 cause;  // the site of an overflow that led to this; for garbage, flags such as RAN_TO_END
  u32 detail; // a warp mask, or the site that declares a local
  i64 offset;
  u64 object_size;
} Fault;

// A reply is the Totals, and a Report for each case worth one.
typedef struct {
  u32 reports, sampled;
  u64 work, nanoseconds;
} Totals;

// A Report is followed by its features and comparisons, and under INSPECT by an
// Output for each argument and the printed text.
typedef struct {
  u32 index, sampled;
  u64 work;
  Fault fault, warning;
} Report;

// An Output is followed by that many bytes of content, then by as many flags that
// tell whether each was written.
typedef struct {
  u64 extent, changed, content_bytes;
} Output;
