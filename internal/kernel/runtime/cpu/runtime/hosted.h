// What a program's CUDA runtime and one of its kernels agree on. The kernel is a shared library
// with a CPU device of its own, and works in place on memory that the program has allocated.
#pragma once

#include <stdbool.h>

#include "wire.h"

enum { CHUNK = 4096 }; // the unit in which memory is filled, or saved for undoing

#define SHADOW_BYTES (16ull << 30) // of address space, for each thread of the host

// A Buffer is one of the program's allocations.
typedef struct {
  u8 *base;
  u64 size;
  const u64 *initialised; // a bit for each byte, or null if all are
  u32 id;
  bool needs_footprint, needs_exact_reads;
} Buffer;

// A Range is bytes of a buffer that one site has accessed.
typedef struct {
  u64 start, end;
  u32 site;
  bool writes, is_strong;
  bool is_inexact; // some of the bytes may not have been read
} Range;

typedef enum {
  RUN_WHOLE,
  // These two run some of the blocks, once, while other threads of the host run the rest.
  RUN_PART_AS_VECTORS,
  RUN_PART_AS_FIBERS,
  // This runs the launch several times, with other garbage and other schedules.
  EXAMINE,
} Task;

// What a launch has shown to be worth examining.
typedef struct {
  u64 garbage_sites; // a hash, or zero if it read no garbage
  u32 garbage_block[3];
  bool has_other_doubts; // of unset locals, or of the order of threads
} Doubts;

typedef struct Request {
  Task task;
  const Launch *launch;
  u32 cluster[3];
  u64 iteration_limit;
  u32 first_block, block_count; // of a part; under EXAMINE, the most blocks to run
  bool is_test_case;            // then the launch stops at a race too, and a huge grid is sampled
  const volatile bool *is_abandoned;

  // All the kernels that one thread of the host runs share its shadow memory, and so its time.
  u8 *shadow;
  u32 now;

  // Finds the allocation that a pointer is in or near, unless that is freed.
  bool (*find)(u64 pointer, Buffer *found);
  void (*save)(u32 id, u64 chunk); // before its first write
  void (*undo)(void);              // restores all that was saved
  void (*note_range)(struct Request *request, u32 id, const Range *range); // in ascending order
  void (*report)(const Fault *fault); // one that the launch goes on after

  // The results. EXAMINE reads the doubts.
  Fault fault, warning;
  Doubts doubts;
  bool must_restart, has_polled, was_sampled;
  u64 work;
  const u32 *features;
  const char *printed;
  u64 printed_bytes;
} Request;

#define KERNEL_ENTRY "irsift_run"
