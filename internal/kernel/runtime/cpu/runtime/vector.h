// The fast way to run a case: a warp at a time, with the lanes as the elements of vectors.
//
// Package vectorise builds such code beside the scalar code of most kernels. It makes all the same
// checks, but only to tell that a case is clean. At anything else, be it a fault or lanes that
// cannot run in step, it gives up, and the case runs again with a fiber for each thread.
#pragma once

#include "lanes.h"
#include "shadow.h"

// On x86-64 this code and the kernel's need the features of x86-64-v3; see suits_vectors.
#if defined(__x86_64__)
#define VECTOR_CODE __attribute__((target("avx2,bmi,bmi2,lzcnt,popcnt")))
#else
#define VECTOR_CODE
#endif

// Most patterns of access are regular within a quarter of a warp, even in a block of 8 x 8.
enum { GROUP = 8, ALL_GROUPS = 0x01010101 };

typedef u32 Words __attribute__((ext_vector_type(WARP), aligned(4)));
typedef u32 Group __attribute__((ext_vector_type(GROUP), aligned(4)));
typedef int Integers __attribute__((ext_vector_type(WARP), aligned(4)));
typedef u64 Longs __attribute__((ext_vector_type(WARP), aligned(8)));
typedef bool Flags __attribute__((ext_vector_type(WARP)));

// The lanes for which a comparison of vectors holds.
#define LANES_WHERE(comparison) __builtin_bit_cast(u32, __builtin_convertvector(comparison, Flags))

static const Words LANE_NUMBERS = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                                   16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};

// A VectorLocal is a local array of all the lanes. As on a GPU they are interleaved, so that the
// same element of each makes a vector.
typedef struct {
  u8 *base;
  u32 size, unit; // in bytes: of a lane's array, and of the pieces that are interleaved
} VectorLocal;

typedef struct VectorWarp {
  Context context;
  struct VectorWarp *next, *previous;
  u8 *stack;
  u32 first_thread;
  u32 skipped;     // the lanes that have branched around a barrier since they last waited at one
  bool is_watched; // whether it gives feedback
  u32 local_count;
  VectorLocal locals[MAX_VECTOR_LOCALS];
} VectorWarp;

extern VectorWarp *vector_warp; // the running one

// Makes a lane the running thread, for code that knows only threads. Otherwise that is lane 0.
HOT void enter_lane(u32 lane) { run.epoch = epoch_of(run.now, vector_warp->first_thread + lane); }

// Returns the next lane of a mask to make its atomic access, and takes it out.
HOT u32 take_next_lane(u32 *mask) {
  u32 lane = run.launch.schedule & 1 ? WARP - 1 - __builtin_clz(*mask) : __builtin_ctz(*mask);
  *mask ^= 1u << lane;
  return lane;
}

// A Pattern is the part of an address that differs between lanes. The kernel stores it where it
// is computed, which is often outside the loop that uses it, and the first access analyses it.
typedef struct {
  union {
    u32 indices[WARP]; // if there is a scale
    u64 addresses[WARP];
  };
  u32 scale;

  u32 mask;               // the lanes for which the rest holds, or none
  bool is_spread;         // over more than 2 GiB, so that nothing below holds
  bool is_contiguous;     // across the whole warp
  u32 consecutive, equal; // the first lane of each group whose lanes are all active, and so related
  u32 steps;              // for feedback; UNKNOWN_STEPS until that is needed
  u32 least_index, index_range;
  u64 least_address;
  u32 range;         // the greatest of the offsets
  u32 low_bits;      // whose lowest set bit is the least of any offset
  u32 offsets[WARP]; // in bytes from the lowest address, and zero in an inactive lane
} Pattern;

_Static_assert(sizeof(Pattern) <= PATTERN_BYTES && offsetof(Pattern, scale) == WARP * sizeof(u64),
               "package vectorise lays out a Pattern");

#define UNKNOWN_STEPS UINT32_MAX

// A VectorSite is what is constant about an access.
typedef struct {
  u32 size, alignment, use, site, feature;
} VectorSite;

// A VectorAccess is an access by the lanes of a mask. A lane's pointer is
// base + scale * (u32)(its index + addend), or base + its address.
typedef struct {
  const VectorSite *site;
  u32 mask, addend;
  u64 base;
  Pattern *pattern;
} VectorAccess;

HOT u64 pointer_of_lane(const VectorAccess *a, u32 lane) {
  const Pattern *pattern = a->pattern;
  if (!pattern->scale)
    return a->base + pattern->addresses[lane];
  return a->base + (u64)pattern->scale * (pattern->indices[lane] + a->addend);
}

HOT void copy_piece(u8 *memory, u8 *value, u32 size, bool stores) {
  memcpy(stores ? memory : value, stores ? value : memory, size);
}

// vector_local.c
// These two return false unless all the lanes move whole units of one local.
VECTOR_CODE bool fill_rows(const VectorAccess *a, u8 byte);
VECTOR_CODE bool transfer_rows(const VectorAccess *a, u8 *values);
void transfer_local(const VectorSite *site, u32 lane, u64 pointer, u8 *value);

// vector_pattern.c
VECTOR_CODE void analyse_pattern(Pattern *pattern, u32 mask, u32 size);
VECTOR_CODE void note_pattern(const VectorSite *site, Pattern *pattern, u64 lowest);

// vector_memory.c
void check_lane_in_full(const VectorSite *site, u32 lane, u64 pointer);
bool check_unless_granules_fit(const VectorSite *site, const Pattern *pattern, u64 lowest);
VECTOR_CODE bool lanes_find_written(Object *object, u64 offset, const Pattern *pattern, u32 size);

// package vectorise defines these, unless the kernel does not suit it.
__attribute__((weak)) void irsift_vector_warp(const u8 *parameters, u32 mask);
__attribute__((weak)) extern const u32 irsift_vector_barriers;   // how many the kernel has
__attribute__((weak)) extern const u32 irsift_vector_dimensions; // that a block may have
__attribute__((
    weak)) extern const u32 irsift_vector_fences; // how many, with the atomics that order
