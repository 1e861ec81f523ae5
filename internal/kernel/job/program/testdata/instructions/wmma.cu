// Each shape and type of wmma, in each layout, against a plain product.
#include <mma.h>
#include <type_traits>

#include "check.cuh"

using namespace nvcuda::wmma;

// A Matrix has room for any tile, with padding after each row or column.
struct alignas(32) Matrix {
  uint32_t words[32 * 48];

  __device__ static int stride(Type type) { return bits_of(type) < 8 ? 256 : bits_of(type) == 64 ? 16 : 48; }
  __device__ static int place(Type type, bool by_rows, int row, int column) {
    return (by_rows ? row * stride(type) + column : column * stride(type) + row) * bits_of(type);
  }

  __device__ void fill(Type type, int matrix, int rows, int columns, bool by_rows) {
    for (int i = threadIdx.x; i < 32 * 48; i += 32)
      words[i] = 0;
    __syncwarp();
    for (int i = threadIdx.x; i < rows * columns; i += 32) {
      int at = place(type, by_rows, i / columns, i % columns);
      uint64_t bits = encode(type, element(type, matrix, i / columns, i % columns)) << at % 32;
      atomicOr(&words[at / 32], uint32_t(bits));
      atomicOr(&words[at / 32 + 1], uint32_t(bits >> 32));
    }
    __syncwarp();
  }

  __device__ bool has(Type type, bool by_rows, int row, int column, int number) const {
    int at = place(type, by_rows, row, column);
    uint64_t bits = (words[at / 32] | uint64_t(words[at / 32 + 1]) << 32) >> at % 32;
    return (bits ^ encode(type, number)) << (64 - bits_of(type)) == 0;
  }
};

struct Case {
  int m, n, k;
  Type factor, sum;
  bool a_by_rows, b_by_rows, c_by_rows;
};

__shared__ Matrix a, b, c;

template <int M, int N, int K, class Factor, class Stored, class Sum, class LayoutA, class LayoutB>
__device__ void multiply(Case &test, bool runs, Type factor, Type sum) {
  test = {M, N, K, factor, sum, std::is_same_v<LayoutA, row_major>, std::is_same_v<LayoutB, row_major>, test.c_by_rows};
  if (!runs)
    return;
  fragment<matrix_a, M, N, K, Factor, LayoutA> x;
  fragment<matrix_b, M, N, K, Factor, LayoutB> y;
  fragment<accumulator, M, N, K, Sum> z;
  layout_t layout = test.c_by_rows ? mem_row_major : mem_col_major;
  load_matrix_sync(x, reinterpret_cast<Stored *>(a.words), Matrix::stride(factor));
  load_matrix_sync(y, reinterpret_cast<Stored *>(b.words), Matrix::stride(factor));
  load_matrix_sync(z, reinterpret_cast<Sum *>(c.words), Matrix::stride(sum), layout);
  if constexpr (K == 128)
    bmma_sync(z, x, y, z, experimental::bmmaBitOpAND);
  else
    mma_sync(z, x, y, z);
  store_matrix_sync(reinterpret_cast<Sum *>(c.words), z, Matrix::stride(sum), layout);
  __syncwarp();
}

// Describes the case of that number, or runs it. It returns false after the last.
__device__ bool try_case(int which, Case &test, bool runs) {
  namespace small = experimental::precision;
  int next = 0;
#define TRY(factor, sum, ...)                                                                      \
  if (which == next++)                                                                             \
    return multiply<__VA_ARGS__>(test, runs, factor, sum), true;
  TRY(F16, F32, 16, 16, 16, half, half, float, row_major, col_major)
  TRY(F16, F16, 16, 16, 16, half, half, half, col_major, row_major)
  TRY(F16, F32, 32, 8, 16, half, half, float, row_major, row_major)
  TRY(F16, F16, 8, 32, 16, half, half, half, col_major, col_major)
  TRY(BF16, F32, 16, 16, 16, __nv_bfloat16, __nv_bfloat16, float, row_major, row_major)
  TRY(BF16, F32, 32, 8, 16, __nv_bfloat16, __nv_bfloat16, float, col_major, col_major)
  TRY(BF16, F32, 8, 32, 16, __nv_bfloat16, __nv_bfloat16, float, row_major, col_major)
  TRY(TF32, F32, 16, 16, 8, precision::tf32, float, float, col_major, row_major)
  TRY(F64, F64, 8, 8, 4, double, double, double, row_major, row_major)
  TRY(S8, S32, 16, 16, 16, signed char, signed char, int, col_major, row_major)
  TRY(U8, S32, 32, 8, 16, unsigned char, unsigned char, int, row_major, row_major)
  TRY(S8, S32, 8, 32, 16, signed char, signed char, int, col_major, col_major)
  TRY(S4, S32, 8, 8, 32, small::s4, void, int, row_major, col_major)
  TRY(B1, S32, 8, 8, 128, small::b1, void, int, row_major, col_major)
  return false;
}

__global__ void multiply_all() {
  Case t = {.c_by_rows = blockIdx.x == 0};
  for (int which = 0; try_case(which, t, false); which++) {
    a.fill(t.factor, 0, t.m, t.k, t.a_by_rows);
    b.fill(t.factor, 1, t.k, t.n, t.b_by_rows);
    c.fill(t.sum, 2, t.m, t.n, t.c_by_rows);
    try_case(which, t, true);
    for (int i = threadIdx.x; i < t.m * t.n; i += 32) {
      int row = i / t.n, column = i % t.n, sum = element(t.sum, 2, row, column);
      for (int k = 0; k < t.k; k++)
        sum += element(t.factor, 0, row, k) * element(t.factor, 1, k, column);
      check(c.has(t.sum, t.c_by_rows, row, column, sum), "the case of that number", which);
    }
    __syncwarp();
  }
}

int main() {
  multiply_all<<<2, 32>>>();
  return finish();
}
