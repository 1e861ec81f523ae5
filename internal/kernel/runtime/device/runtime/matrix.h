// What package instrument and the CPU device agree on about matrices and asynchronous copies.
#pragma once

#include "ptx.h"

// BEGIN GENERATED from matrix.go, which explains the constants. Edit that, and run go generate.
typedef enum {
  MATRIX_MULTIPLY = 0,
  MATRIX_MULTIPLY_SHARED = 1,
  MATRIX_MOVE = 2,
  MATRIX_LOAD = 3,
  MATRIX_STORE = 4,
} MatrixKind;
typedef enum {
  MATRIX_SATURATES = 1,
  MATRIX_XORS = 2,
  MATRIX_NEGATES = 4,
  MATRIX_TRANSPOSES_A = 8,
  MATRIX_TRANSPOSES_B = 16,
  MATRIX_HAS_ROW_POINTERS = 32,
} MatrixFlags;
enum {
  POINTER_REGISTER = 0,
  STRIDE_REGISTER = 2,
  ACCUMULATES_REGISTER = 3,
  DESCRIPTOR_A_REGISTER = 4,
  DESCRIPTOR_B_REGISTER = 6,
  POINTER_B_REGISTER = 8,
  FIRST_FRAGMENT_REGISTER = 10,
  MATRIX_REGISTERS = 144,
};
typedef enum {
  GROUP_OF_COPIES = 0,
  GROUP_OF_BULK_COPIES = 1,
  GROUP_OF_PRODUCTS = 2,
  COPY_GROUPS = 3,
} CopyGroup;
typedef enum {
  MBARRIER_INIT = 0,
  MBARRIER_INVALIDATE = 1,
  MBARRIER_ARRIVE = 2,
  MBARRIER_ARRIVE_AND_DROP = 3,
  MBARRIER_EXPECT_BYTES = 4,
  MBARRIER_COMPLETE_BYTES = 5,
  MBARRIER_ADOPT_COPIES = 6,
  MBARRIER_WAIT_FOR_STATE = 7,
  MBARRIER_WAIT_FOR_PARITY = 8,
} MbarrierOperation;
enum {
  WARPGROUP = 128,
  MAX_TENSOR_RANK = 5,
  RANK_SHIFT = 24,
};
typedef enum {
  CLUSTER_PLACE_X = 0,
  CLUSTER_SHAPE_X = 3,
  CLUSTER_RANK = 6,
  CLUSTER_BLOCKS = 7,
} ClusterRegister;
// END GENERATED

// A Fragment is a matrix in some of the registers of a warp.
typedef struct {
  const u16 *places; // in the matrix, for each element of each lane in turn; null for no fragment
  u32 type;          // a PtxType
  u32 bits;          // of each of those places, which may hold several elements or half of one
  u32 first, count;  // registers
} Fragment;

// A product has m rows and n columns, and there may be several, one below another. In memory, a
// matrix has m rows of n bytes.
typedef struct {
  u32 kind, flags, site;
  u32 m, n, k, products;
  Fragment a, b, c, d;
} MatrixOperation;

// Whether the kernel has asynchronous copies, and any that read shared memory by the async proxy.
extern const u32 irsift_has_copies, irsift_has_async_proxy;
extern const u32 irsift_has_mbarriers, irsift_uses_clusters;
extern const u32 irsift_is_triton;
extern const u32 irsift_cluster[3]; // from __cluster_dims__, or else ones
