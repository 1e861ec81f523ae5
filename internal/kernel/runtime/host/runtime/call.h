// The constants in the calls that irsift has the driver make.
#pragma once

// BEGIN GENERATED from call.go, which explains the constants. Edit that, and run go generate.
typedef enum {
  AS_BYTES = 0,
  AS_STRING = 1,
  AS_INT_ARRAY_REF = 2,
  AS_INT_VECTOR = 3,
  AS_TENSOR = 4,
  AS_OPTIONAL_TENSOR = 5,
  AS_STABLE_TENSOR = 6,
  AS_OPTIONAL_STABLE_TENSOR = 7,
  AS_ERROR = 8,
  AS_TENSOR_VECTOR = 9,
  AS_TENSOR_TUPLE = 10,
} Passing;
typedef enum {
  EXAMINE_LAUNCHES = 1,
  TELL_ALL = 2,
  TELL_STACKS = 4,
  TELL_OUTPUTS = 8,
  SKIP_KERNELS = 16,
} CallOption;
typedef enum {
  CALL_FINISHED = 0,
  CALL_REJECTED = 1,
  CALL_FAULTED = 2,
  CALL_LACKS_KERNEL = 3,
  CALL_ABANDONED = 4,
  CALL_SKIPS_KERNELS = 5,
} Ending;
typedef enum {
  RAW_BYTES = 0,
  DOUBLE_NUMBERS = 1,
  INTEGER_NUMBERS = 2,
} Numbers;
enum {
  UNWRITTEN_BYTE = 165,
  LARGEST_TOLD_OUTPUT = 1048576,
  FEATURE_KERNEL_SHIFT = 32,
  FEATURE_EDGE_SHIFT = 5,
};
// END GENERATED
