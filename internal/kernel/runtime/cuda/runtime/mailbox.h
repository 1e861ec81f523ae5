// What the worker and the harness exchange, as wire.go has it.
#pragma once

#include "wire.h"

typedef enum {
  PENDING,
  PASSED,
  REPORTED,
  TOO_LARGE,    // for the memory that it was given, or for one physical block
  BLOCKS_WAITED // for blocks that one physical block would only run later
} Status;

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

enum { RING = 1 << 16 };
#define CLOSED (1ull << 63) // beside a count of tickets: there will be no more

// The Mailbox is in pinned host memory, and only the host writes it.
typedef struct {
  u64 published, heartbeat;
  Ticket ring[RING];
} Mailbox;

// The Hub is what the blocks share in device memory. It starts as zeros.
typedef struct {
  u64 taken, published;
  u32 seen[]; // the classes of each feature
} Hub;

// The resident harness takes all the steps, over and over. A plain launch is four
// launches of one step each, so that every block of the GPU can work on one case.
enum { TAKE = 1, LAY_OUT = 2, FILL = 4, RUN = 8, REPORT = 16 };

// A Job is the harness's parameter.
typedef struct {
  u32 steps;
  u32 team; // the physical blocks that run a case
  const volatile Mailbox *mailbox;
  Hub *hub;
  u8 *arena;
  u64 room;      // of the arena, for each case
  u64 silence;   // nanoseconds without a heartbeat, after which the harness ends
  Ticket ticket; // for a plain launch
} Job;
