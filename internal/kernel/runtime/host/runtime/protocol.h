// The constants in what a program and irsift exchange.
#pragma once

// BEGIN GENERATED from protocol.go, which explains the constants. Edit that, and run go generate.
enum {
  PROTOCOL_VERSION = 2,
};
enum {
  POINTER_SHIFT = 48,
  FIRST_VARIABLE = 2049,
  FIRST_ALLOCATION = 16384,
  ALLOCATIONS_END = 61440,
};
typedef enum {
  HELLO = 0,
  LOAD_MODULE = 1,
  LOAD_KERNEL = 2,
  COUNT_LAUNCHES = 3,
  REPORT_EVENT = 4,
  CALLS_DONE = 5,
} MessageKind;
typedef enum {
  KERNEL_FAULT = 0,
  COPY_OVERRUN = 1,
  USE_OF_FREED = 2,
  DOUBLE_FREE = 3,
  UNWRITTEN_COPY = 4,
  STREAM_RACE = 5,
  HOST_RACE = 6,
  IGNORED_LAUNCH_ERROR = 7,
  CALL_ERROR = 8,
  LEAK = 9,
  HOST_CRASH = 10,
  UNWRITTEN_RESULT = 11,
  NOT_SUPPORTED = 12,
  OUT_OF_TIME = 13,
} EventKind;
typedef enum {
  DEVICE_MEMORY = 0,
  MANAGED_MEMORY = 1,
  PINNED_MEMORY = 2,
  REGISTERED_MEMORY = 3,
  VARIABLE_MEMORY = 4,
} MemoryKind;
// END GENERATED
