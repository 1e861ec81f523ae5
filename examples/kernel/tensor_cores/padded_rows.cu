// Bug: misaligned. The padding avoids bank conflicts, but ldmatrix needs rows aligned to 16 bytes.
#ifdef FIXED
constexpr int padding = 8;
#else
constexpr int padding = 4;
#endif

__global__ void padded_rows(const unsigned short *in, unsigned *out) {
  __shared__ alignas(16) unsigned short tile[8][32 + padding];
  for (int row = 0; row < 8; row++)
    tile[row][threadIdx.x] = in[row * 32 + threadIdx.x];
  __syncwarp();
  unsigned address = __cvta_generic_to_shared(tile[threadIdx.x % 8]);
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.trans.shared.b16 {%0}, [%1];" // reported here
               : "=r"(out[threadIdx.x])
               : "r"(address)
               : "memory");
}
