// Bug: warp-mask. The lanes whose row is past the end return early, but an mma needs all 32.
__global__ void missing_lane(const int *a, const int *b, int2 *c, int rows) {
  int row = blockIdx.x * 8 + threadIdx.x / 4, part = threadIdx.x % 4;
#ifndef FIXED
  if (row >= rows)
    return;
#endif
  int x = row < rows ? a[row * 4 + part] : 0;
  int2 sum = {0, 0};
  asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 " // reported here
               "{%0, %1}, {%2}, {%3}, {%0, %1};"
               : "+r"(sum.x), "+r"(sum.y)
               : "r"(x), "r"(b[threadIdx.x]));
  if (row < rows)
    c[row * 4 + part] = sum;
}
