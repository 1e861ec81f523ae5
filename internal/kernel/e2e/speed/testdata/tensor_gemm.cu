// The product of kernels/gemm.cu on tensor cores. A block has a tile of 64 x 64, and each of its warps a quarter.
#include <cuda_fp16.h>
#include <cuda_pipeline.h>

constexpr int side = 64, depth = 32;

__device__ unsigned shared_address(const void *pointer) { return __cvta_generic_to_shared(pointer); }

// b is transposed.
__global__ void tensor_gemm(const half *a, const half *b, float *c, int n) {
  __shared__ alignas(16) half left[side][depth + 8], right[side][depth + 8];
  int lane = threadIdx.x % 32, top = threadIdx.x / 64 * 32, first = threadIdx.x / 32 % 2 * 32;
  float sums[2][4][4] = {};
  for (int start = 0; start < n; start += depth) {
    for (int piece = threadIdx.x; piece < side * depth / 8; piece += 128) {
      int row = piece / 4, k = piece % 4 * 8;
      const half *from_a = &a[(blockIdx.y * side + row) * n + start + k];
      const half *from_b = &b[(blockIdx.x * side + row) * n + start + k];
#ifdef ASYNC
      __pipeline_memcpy_async(&left[row][k], from_a, 16);
      __pipeline_memcpy_async(&right[row][k], from_b, 16);
#else
      *(int4 *)&left[row][k] = *(const int4 *)from_a;
      *(int4 *)&right[row][k] = *(const int4 *)from_b;
#endif
    }
#ifdef ASYNC
    __pipeline_commit();
    __pipeline_wait_prior(0);
#endif
    __syncthreads();
    for (int k = 0; k < depth; k += 16) {
      unsigned x[2][4], y[2][4];
      for (int i = 0; i < 2; i++) {
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                     : "=r"(x[i][0]), "=r"(x[i][1]), "=r"(x[i][2]), "=r"(x[i][3])
                     : "r"(shared_address(&left[top + 16 * i + lane % 16][k + lane / 16 * 8])));
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                     : "=r"(y[i][0]), "=r"(y[i][2]), "=r"(y[i][1]), "=r"(y[i][3])
                     : "r"(shared_address(&right[first + 16 * i + lane % 16][k + lane / 16 * 8])));
      }
      for (int i = 0; i < 2; i++)
        for (int j = 0; j < 4; j++)
          asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
                       "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                       : "+f"(sums[i][j][0]), "+f"(sums[i][j][1]), "+f"(sums[i][j][2]), "+f"(sums[i][j][3])
                       : "r"(x[i][0]), "r"(x[i][1]), "r"(x[i][2]), "r"(x[i][3]), "r"(y[j / 2][j % 2 * 2]),
                         "r"(y[j / 2][j % 2 * 2 + 1]));
    }
    __syncthreads();
  }
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 4; j++)
      for (int e = 0; e < 4; e++) {
        int row = blockIdx.y * side + top + 16 * i + lane / 4 + e / 2 * 8;
        c[row * n + blockIdx.x * side + first + 8 * j + lane % 4 * 2 + e % 2] = sums[i][j][e];
      }
}
