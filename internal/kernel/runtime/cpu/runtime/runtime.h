// The state of the CPU device, which runs a grid's threads one at a time.
#pragma once

#include <stddef.h>
#include <string.h>

#include "copy.h"
#include "garbage.h"
#include "grid.h"
#include "matrix_warp.h"
#include "object.h"
#include "overflow.h"
#include "race.h"
#include "schedule.h"

#define NOINLINE __attribute__((noinline))
// Only such functions are inlined into a kernel; see runner.go.
#define ALWAYS_INLINE __attribute__((always_inline))

enum {
  MAX_FEATURES = 1 << 16,
  LONG_COPY = 64, // bytes, beyond which a copy counts as work
};

typedef struct {
  // The running thread.
  Epoch epoch;
  Epoch turn_began;   // when its block last got its turn
  Epoch last_barrier; // of its block
  bool sampling;      // whether its warp gives feedback
  Fiber *fiber;
  Block *block;

  // The case.
  Launch launch;
  Grid grid;
  u32 cluster[3];  // the shape that a program's launch gives, or zeros
  u32 first_block; // of those that this runs, when others run the rest
  u32 now;
  i64 fuel, iteration_limit;
  u64 work;
  bool has_no_work_limit;
  bool vectorised, tracing, printing;
  bool ignores_atomics; // as a source of order; set for the vector code of a kernel with no fences
  bool restart;
  u32 restarts;
  Fault fault, warning;
} Run;

extern Run run;

// case.c
extern u8 parameters[];
void lay_out(const Launch *launch);
// Runs a case until it ends, or has to start again.
void try_run_case(const Launch *launch, bool vectorised);
void run_once(const Launch *launch);
// Switches to a fiber, and returns when any stops.
void leave_worker(const Context *fiber);
_Noreturn void stop(Fault fault);
Fault fault_here(FaultKind kind, u32 site);
void add_work(u64 work);

// feedback.c
void clear_features(void);
const u32 *collect_features(void);
u32 watched_warps_of(const Block *block);
void note_access(u32 feature, u64 address, u32 size);
extern u32 features[];
extern u64 comparisons[][2];

// grid.c
extern u32 thread_indices[3][MAX_BLOCK];
void index_threads(void);
Actor actor_of(u32 site, u32 thread); // in the running block
Actor actor_at(Epoch access);

// hosted.c
void begin_hosted_run(void);
void choose_blocks(Grid *grid);
// Tells whether another part of the launch has failed, so that this one need not go on.
bool is_abandoned(void);
bool has_known_restrict_alias(void);

// memory.c
const u8 *peek(u64 pointer, u64 size);
// Makes every check of an access that is within its object.
void check_in_full(u64 pointer, u64 size, Access *access);
// Checks an access that an instruction makes for a thread of the running warp, and returns its real
// address.
u8 *access_as(u32 thread, u64 pointer, u32 size, Access access);
// Records an access of shared memory again, as made now by the running thread.
void repeat_access(u64 pointer, u32 size, Access *access);

// print.c
extern char printed[];
extern u64 printed_bytes;

// vector_memory.c
u8 *access_as_lane(u32 lane, u64 pointer, u32 size, const Access *access);
void note_repeated_write(Object *object);

// vector_schedule.c
bool has_vector_unit(void);
bool suits_vectors(const Launch *launch);
bool vectors_have_fences(void);
void run_grid_as_vectors(void);
_Noreturn void give_up_vectors(void);

// trace.c
typedef struct {
  u64 accesses, outputs; // hashes
} Behaviour;

typedef struct {
  const Object *object;
  u64 offset;
} Written;

// An OutputFilter leaves differences out of a hash.
typedef struct {
  const Object *only; // unless it is null
  bool skips_atomics;
  u8 as_zero; // a byte that counts as zero
} OutputFilter;

void begin_trace(void);
void trace_access(u64 pointer, u64 size, u32 use, u32 site);
// trace_access calls this itself, but for a compare-and-swap, which may yet fail.
void trace_write(Object *object, u64 offset, u64 size);
// Returns the granules of global memory that the last traced run wrote.
const Written *written_granules(size_t *count);
u64 hash_outputs(OutputFilter filter); // of the last traced run
// Runs a case again, traced. That replaces the run's fault and warning.
Behaviour observe(const Launch *launch);
