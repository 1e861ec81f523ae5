// The operands that wgmma takes from shared memory, through matrix descriptors.
//
// Each of a warpgroup's four warps computes its own 16 rows at once. But its reads stay in flight
// until wgmma.wait_group, at which the four warps meet.

#include "runtime.h"

enum { PIECE = 16, CORE_ROWS = 8 }; // a core matrix has 8 rows of 16 bytes

typedef struct {
  u64 pointer; // to the start
  u32 start, leading_stride, stride, first_line;
  u32 span; // of the swizzle, in bytes; a piece if there is none
} Descriptor;

static Descriptor descriptor_in(const MatrixCall *call, u32 number, u32 pointer_number) {
  static const u32 spans[] = {PIECE, 128, 64, 32};
  check_uniform(call, number, 2);
  u64 bits = long_register(call, number, 0);
  return (Descriptor){.pointer = long_register(call, pointer_number, 0),
                      .start = (bits & 0x3fff) * PIECE,
                      .leading_stride = (bits >> 16 & 0x3fff) * PIECE,
                      .stride = (bits >> 32 & 0x3fff) * PIECE,
                      .first_line = bits >> 49 & 7,
                      .span = spans[bits >> 62]};
}

// These two return the offset of a piece, by the canonical layouts of the PTX manual. In the
// first a piece runs along k, and in the second along m or n.
static u32 offset_along_k(const Descriptor *d, u32 outer, u32 piece) {
  return outer / CORE_ROWS * d->stride + outer % CORE_ROWS * d->span +
         piece * (d->span == PIECE ? d->leading_stride : PIECE);
}

static u32 offset_across_k(const Descriptor *d, u32 piece, u32 k) {
  u32 in_span = d->span / PIECE, within = k % CORE_ROWS * d->span;
  if (d->span == PIECE)
    return piece * d->stride + k / CORE_ROWS * d->leading_stride + within;
  return piece % in_span * PIECE + piece / in_span * d->leading_stride + k / CORE_ROWS * d->stride +
         within;
}

// A Factor is a part of a or b, and the steps by which it is laid out as a matrix.
typedef struct {
  Descriptor descriptor;
  bool is_transposed;
  u32 bits;
  u32 first, count; // along m or n
  u32 outer_step, k_step;
} Factor;

static void read_piece(const MatrixCall *call, const Factor *f, u32 offset, u32 *to, u32 step) {
  const Descriptor *d = &f->descriptor;
  u64 pointer = d->pointer + swizzled(d->start + offset, d->span, d->first_line) - d->start;
  u32 thread = call->warp * WARP, site = call->operation->site;
  Access access = {READS, site, .alignment = PIECE};
  const u8 *bytes = access_as(thread, pointer, PIECE, access);
  for (u32 i = 0; i < PIECE * 8 / f->bits; i++)
    to[i * step] = f->bits == 16  ? read_element(bytes, i, 16)
                   : f->bits == 8 ? read_element(bytes, i, 8)
                                  : read_element(bytes, i, 32);
  begin_in_group(thread, site, pointer, PIECE, GROUP_OF_PRODUCTS);
}

static void read_factor(const MatrixCall *call, const Factor *f, u32 *matrix) {
  u32 run_length = PIECE * 8 / f->bits;
  for (u32 outer = 0; outer < f->count; outer += f->is_transposed ? run_length : 1) {
    for (u32 k = 0; k < call->operation->k; k += f->is_transposed ? 1 : run_length) {
      u32 *to = matrix + outer * f->outer_step + k * f->k_step;
      const Descriptor *d = &f->descriptor;
      if (f->is_transposed)
        read_piece(call, f, offset_across_k(d, (f->first + outer) / run_length, k), to,
                   f->outer_step);
      else
        read_piece(call, f, offset_along_k(d, f->first + outer, k / run_length), to, f->k_step);
    }
  }
}

void read_shared_a(const MatrixCall *call, u32 *matrix) {
  const MatrixOperation *o = call->operation;
  Factor a = {.descriptor = descriptor_in(call, DESCRIPTOR_A_REGISTER, POINTER_REGISTER),
              .is_transposed = o->flags & MATRIX_TRANSPOSES_A,
              .bits = o->a.bits,
              .first = call->warp % (WARPGROUP / WARP) * o->m,
              .count = o->m,
              .outer_step = o->k,
              .k_step = 1};
  order_lanes(call->warp, ALL_LANES, ALL_LANES);
  read_factor(call, &a, matrix);
}

void read_shared_b(const MatrixCall *call, u32 *matrix) {
  const MatrixOperation *o = call->operation;
  Factor b = {.descriptor = descriptor_in(call, DESCRIPTOR_B_REGISTER, POINTER_B_REGISTER),
              .is_transposed = o->flags & MATRIX_TRANSPOSES_B,
              .bits = o->b.bits,
              .count = o->n,
              .outer_step = 1,
              .k_step = o->n};
  order_lanes(call->warp, ALL_LANES, ALL_LANES);
  read_factor(call, &b, matrix);
}

void irsift_warpgroup_barrier(u32 site) {
  u32 number = NAMED_BARRIERS + thread_of(run.epoch) / WARPGROUP;
  irsift_warp(site, AT_BARRIER + number, ALL_LANES, 0, BARRIER_ALIGNED, WARPGROUP);
}
