// What the worker and the harness exchange, as mailbox.go has it.
#pragma once

#include "wire.h"

// BEGIN GENERATED from mailbox.go, which explains the constants. Edit that, and run go generate.
typedef enum {
  STATUS_PENDING = 0,
  STATUS_PASSED = 1,
  STATUS_REPORTED = 2,
  STATUS_TOO_LARGE = 3,
  STATUS_BLOCKS_WAITED = 4,
} Status;
enum {
  RING_SIZE = 65536,
};
#define QUEUE_CLOSED 0x8000000000000000ull
typedef enum {
  PHASE_TAKE = 1,
  PHASE_LAY_OUT = 2,
  PHASE_FILL = 4,
  PHASE_RUN = 8,
  PHASE_REPORT = 16,
} Phases;
// END GENERATED

// An Outcome is what comes back of every case. The status is written last.
typedef struct {
  u32 status, sampled;
  u64 work; // or, if the case is too large, the bytes that it needs
  u64 began, ended;
} Outcome;

// A Ticket asks for one case.
typedef struct {
  u64 batch, launch, reply, outcome; // addresses in pinned host memory
  u32 launch_bytes, index;
} Ticket;

// The Mailbox is in pinned host memory, and only the host writes it.
typedef struct {
  u64 published, heartbeat;
  Ticket ring[RING_SIZE];
} Mailbox;

// The Hub is what the blocks share in device memory. It starts as zeros.
typedef struct {
  u64 taken, published;
  u32 seen[]; // the classes of each feature
} Hub;

// A Job is the harness's parameter.
typedef struct {
  u32 phases;
  u32 team; // the physical blocks that run a case
  const volatile Mailbox *mailbox;
  Hub *hub;
  u8 *arena;
  u64 case_bytes;        // of the arena, for each case
  u64 heartbeat_timeout; // in nanoseconds, after which the harness ends
  Ticket ticket;         // for a plain launch
} Job;
