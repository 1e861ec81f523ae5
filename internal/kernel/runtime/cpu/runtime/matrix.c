// mma, wmma, wgmma, ldmatrix and their kin.
//
// Each lane puts its operands in the warp's registers, and the last to come does the work for all.
// Tables from package ptx say where each element belongs, so nothing here knows a layout.
//
// PTX leaves open how a sum of products is rounded. Here each is added in turn, as a float.

#include "float_format.h"
#include "vector.h"

enum { LARGEST_MATRIX = 256 * 32, COLUMNS_AT_ONCE = 8 };

static _Alignas(64) MatrixRegisters matrix_registers[MAX_RESIDENT][MAX_BLOCK / WARP];

typedef float Floats __attribute__((ext_vector_type(COLUMNS_AT_ONCE)));

// A Dense is a whole matrix, row by row.
typedef union {
  u32 bits[LARGEST_MATRIX];
  int integers[LARGEST_MATRIX];
  float floats[LARGEST_MATRIX];
  Floats vectors[LARGEST_MATRIX / COLUMNS_AT_ONCE];
  double doubles[LARGEST_MATRIX / 2];
} Dense;

static Dense left, right, sums;

// Vector code passes all the lanes at once.
ALWAYS_INLINE u32 *irsift_warp_register(u32 number) {
  return matrix_registers[run.block - blocks][thread_of(run.epoch) / WARP][number];
}

ALWAYS_INLINE void irsift_put(u32 number, u32 value) {
  irsift_warp_register(number)[thread_of(run.epoch) % WARP] = value;
}

ALWAYS_INLINE u32 irsift_take(u32 number) {
  return irsift_warp_register(number)[thread_of(run.epoch) % WARP];
}

NOINLINE void irsift_matrix(const MatrixOperation *operation) {
  irsift_warp(operation->site, AT_MATRIX, ALL_LANES, (u64)operation, 0, 0);
}

HOT void spread(const MatrixCall *call, const Fragment *fragment, Dense *matrix) {
  const u16 *places = fragment->places;
  u32 mask = low_bits(fragment->bits);
  for (u32 number = fragment->first; number < fragment->first + fragment->count; number++) {
    for (u32 shift = 0; shift < 32; shift += fragment->bits, places += WARP)
      for (u32 lane = 0; lane < WARP; lane++)
        matrix->bits[places[lane]] = call->registers[number][lane] >> shift & mask;
  }
}

HOT void collect(const MatrixCall *call, const Fragment *fragment, const Dense *matrix) {
  const u16 *places = fragment->places;
  for (u32 number = fragment->first; number < fragment->first + fragment->count; number++) {
    u32 words[WARP] = {0};
    for (u32 shift = 0; shift < 32; shift += fragment->bits, places += WARP)
      for (u32 lane = 0; lane < WARP; lane++)
        words[lane] |= matrix->bits[places[lane]] << shift;
    memcpy(call->registers[number], words, sizeof words);
  }
}

// Unlike decode, this has no branch, and so is vectorised.
HOT u32 widen_half(u32 half) {
  u32 magnitude = (half & 0x7fff) << 13;
  u32 bits = __builtin_bit_cast(u32, __builtin_bit_cast(float, magnitude) * 0x1p112f);
  return bits | (magnitude >= 0x7c00 << 13 ? 0x7f800000 : 0) | (half & 0x8000) << 16;
}

// Turns the bits of each element into a float or an int.
HOT void widen(PtxType type, Dense *matrix, u32 count) {
#define CONVERT(result)                                                                            \
  for (u32 i = 0, bits; i < count && (bits = matrix->bits[i], true); i++)                          \
    matrix->bits[i] = result;                                                                      \
  return
  switch (type) {
  case F16:
    CONVERT(widen_half(bits));
  case BF16:
    CONVERT(bits << 16);
  case TF32:
    CONVERT(bits >> 13 << 13);
  case E4M3:
    CONVERT(__builtin_bit_cast(u32, (float)decode(E4M3, 0, bits)));
  case E5M2:
    CONVERT(widen_half(bits << 8));
  case S8:
    CONVERT((int)(bits << 24) >> 24);
  case S4:
    CONVERT((int)(bits << 28) >> 28);
  default:
    return;
  }
#undef CONVERT
}

HOT void multiply_floats(const MatrixOperation *o) {
  enum { ROWS_AT_ONCE = 8 }; // whose additions do not wait for one another
  u32 across = o->n / COLUMNS_AT_ONCE;
  for (u32 row = 0; row < o->products * o->m; row += ROWS_AT_ONCE) {
    const Floats *b = right.vectors + row / o->m * o->k * across;
    for (u32 column = 0; column < across; column++) {
      Floats partial[ROWS_AT_ONCE];
      for (u32 i = 0; i < ROWS_AT_ONCE; i++)
        partial[i] = sums.vectors[(row + i) * across + column];
      for (u32 k = 0; k < o->k; k++)
        for (u32 i = 0; i < ROWS_AT_ONCE; i++)
          partial[i] += left.floats[(row + i) * o->k + k] * b[k * across + column];
      for (u32 i = 0; i < ROWS_AT_ONCE; i++)
        sums.vectors[(row + i) * across + column] = partial[i];
    }
  }
}

HOT void multiply_doubles(const MatrixOperation *o) {
  for (u32 row = 0; row < o->m; row++) {
    for (u32 column = 0; column < o->n; column++) {
      double *sum = &sums.doubles[row * o->n + column];
      for (u32 k = 0; k < o->k; k++)
        *sum = fma(left.doubles[row * o->k + k], right.doubles[k * o->n + column], *sum);
    }
  }
}

HOT void multiply_integers(const MatrixOperation *o) {
  typedef int Ints __attribute__((ext_vector_type(COLUMNS_AT_ONCE)));
  const Ints *b = (const Ints *)right.integers;
  u32 across = o->n / COLUMNS_AT_ONCE;
  for (u32 row = 0; row < o->m; row++) {
    for (u32 column = 0; column < across; column++) {
      Ints products = 0;
      for (u32 k = 0; k < o->k; k++) {
        Ints x = left.integers[row * o->k + k], y = b[k * across + column];
        products += o->flags & MATRIX_XORS ? x ^ y : x * y;
      }
      int *sum = &sums.integers[row * o->n + column * COLUMNS_AT_ONCE];
      for (u32 i = 0; i < COLUMNS_AT_ONCE; i++) {
        i64 exact = (i64)sum[i] + products[i];
        sum[i] = o->flags & MATRIX_SATURATES ? MAX(INT32_MIN, MIN(INT32_MAX, exact)) : exact;
      }
    }
  }
}

HOT void multiply(const MatrixCall *call) {
  const MatrixOperation *o = call->operation;
  u32 results = o->products * o->m * o->n, factors = o->products * o->m * o->k;
  if (o->a.places)
    spread(call, &o->a, &left);
  else
    read_shared_a(call, left.bits);
  if (o->b.places)
    spread(call, &o->b, &right);
  else
    read_shared_b(call, right.bits);
  if (o->kind == MATRIX_MULTIPLY || call->registers[ACCUMULATES_REGISTER][0])
    spread(call, &o->c, &sums);
  else
    memset(sums.bits, 0, results * sizeof(u32));
  widen(o->a.type, &left, factors);
  widen(o->b.type, &right, o->products * o->k * o->n);
  widen(o->c.type, &sums, results);
  for (u32 i = 0; o->flags & MATRIX_NEGATES && i < factors; i++)
    left.floats[i] = -left.floats[i];
  if (o->d.type == F64)
    multiply_doubles(o);
  else if (o->d.type == S32)
    multiply_integers(o);
  else
    multiply_floats(o);
  for (u32 i = 0; o->d.type == F16 && i < results; i++)
    sums.bits[i] = encode(F16, 0, sums.floats[i]);
  collect(call, &o->d, &sums);
  add_work(results * o->k / 64);
}

void check_uniform(const MatrixCall *call, u32 first, u32 count) {
  u32 site = call->operation->site, leader = call->warp * WARP;
  for (u32 number = first; number < first + count; number++)
    for (u32 lane = 1; lane < WARP; lane++)
      if (unlikely(call->registers[number][lane] != call->registers[number][0]))
        stop((Fault){.kind = MATRIX_OPERANDS_DIFFER,
                     .actor = actor_of(site, leader + lane),
                     .other = actor_of(site, leader)});
}

HOT void copy_row(u8 *memory, u32 *row, u32 count, u32 bits, bool stores) {
  for (u32 i = 0; i < count; i++) {
    if (stores)
      memcpy(memory + i * (bits / 8), &row[i], bits / 8);
    else
      row[i] = read_element(memory, i, bits);
  }
}

// Each row is one access, by the lane of its number. The lanes have synchronised before it.
HOT void transfer(const MatrixCall *call, const Fragment *fragment, bool stores) {
  const MatrixOperation *o = call->operation;
  u32 count = o->n * 8 / fragment->bits;
  bool has_pointers = o->flags & MATRIX_HAS_ROW_POINTERS;
  if (!has_pointers)
    check_uniform(call, POINTER_REGISTER, STRIDE_REGISTER + 1);
  order_lanes(call->warp, ALL_LANES, ALL_LANES);
  for (u32 row = 0; row < o->m; row++) {
    u64 pointer = long_register(call, POINTER_REGISTER, has_pointers ? row : 0);
    pointer += has_pointers ? 0 : (u64)row * call->registers[STRIDE_REGISTER][0];
    u32 *elements = &sums.bits[row * count];
    u8 stored[32 * sizeof(u32)];
    if (stores && fragment->bits == 32)
      memcpy(stored, elements, o->n);
    else if (stores)
      copy_row(stored, elements, count, 16, true);
    Access access = {.use = stores ? WRITES | COPIES : READS,
                     .site = o->site,
                     .alignment = MIN(MAX_GRANULE, o->n),
                     .source = stored};
    u8 *memory = access_as(call->warp * WARP + row, pointer, o->n, access);
    if (stores)
      memcpy(memory, stored, o->n);
    else if (fragment->bits == 32)
      copy_row(memory, elements, count, 32, false);
    else if (fragment->bits == 16)
      copy_row(memory, elements, count, 16, false);
    else
      copy_row(memory, elements, count, 8, false);
  }
}

HOT void run_matrix(const MatrixCall *call) {
  const MatrixOperation *o = call->operation;
  if (o->kind == MATRIX_MULTIPLY || o->kind == MATRIX_MULTIPLY_SHARED) {
    multiply(call);
    return;
  }
  if (o->kind != MATRIX_LOAD)
    spread(call, &o->a, &sums);
  if (o->kind != MATRIX_MOVE)
    transfer(call, o->kind == MATRIX_LOAD ? &o->d : &o->a, o->kind == MATRIX_STORE);
  if (o->kind != MATRIX_STORE)
    collect(call, &o->d, &sums);
}

static VECTOR_CODE NOINLINE void run_matrix_quickly(const MatrixCall *call) { run_matrix(call); }

NOINLINE void complete_matrix(const MatrixOperation *operation, u32 warp) {
  MatrixCall call = {operation, warp, matrix_registers[run.block - blocks][warp]};
  if (has_vector_unit())
    run_matrix_quickly(&call);
  else
    run_matrix(&call);
  order_lanes(warp, ALL_LANES, ALL_LANES);
}
