// The operations that the lanes of a warp make together on matrices.
#pragma once

#include "matrix.h"
#include "order.h"

typedef u32 MatrixRegisters[MATRIX_REGISTERS][WARP];

// A MatrixCall is an operation, once all its lanes have come to it.
typedef struct {
  const MatrixOperation *operation;
  u32 warp;
  u32 (*registers)[WARP];
} MatrixCall;

HOT u64 long_register(const MatrixCall *call, u32 number, u32 lane) {
  return call->registers[number][lane] | (u64)call->registers[number + 1][lane] << 32;
}

// matrix.c
void complete_matrix(const MatrixOperation *operation, u32 warp);
// Reports a fault unless all the lanes have the same in so many registers.
void check_uniform(const MatrixCall *call, u32 first, u32 count);

// warpgroup.c
// These fill a matrix, row by row, with the bits of its elements from shared memory.
void read_shared_a(const MatrixCall *call, u32 *matrix);
void read_shared_b(const MatrixCall *call, u32 *matrix);

HOT u32 read_element(const u8 *bytes, u32 index, u32 bits) {
  u32 element = 0;
  memcpy(&element, bytes + index * (bits / 8), bits / 8);
  return element;
}

// Returns where a swizzle of so many bytes puts an address of shared memory.
HOT u32 swizzled(u32 address, u32 span, u32 first_line) {
  return address ^ ((address / 128 - first_line) & (span / 16 - 1)) * 16;
}
