// Results that the PTX manual or the CUDA headers state, and on which a CPU would differ.

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

// z is 0, which keeps the compiler from working the results out.
__global__ void as_the_manual_says(float *global, int z) {
  float nan = __int_as_float(0x7fc00000 + z), zero = z, least = __int_as_float(1 + z);

  // NaN becomes 0, but the highest bit from a double or into 64 bits.
  assert((int)nan == 0 && __float2uint_rn(nan) == 0);
  assert((int)(double)nan == INT_MIN && __double2int_rz(nan) == INT_MIN);
  assert((unsigned)(double)nan == 1u << 31 && (long long)nan == LLONG_MIN);
  assert(__float2ull_rd(nan) == 1ull << 63 && llrintf(nan) == LLONG_MIN);
  // What is out of range saturates, but nvcc makes a char or a short from an int.
  assert((int)(1e20f + zero) == INT_MAX && (unsigned)(zero - 5) == 0);
  assert((int)INFINITY == INT_MAX && (unsigned char)(257 + zero) == 1);

  __shared__ unsigned narrow;
  __shared__ unsigned long long wide;
  narrow = ~0u, wide = 1;
  atomicMin_block(&narrow, 5u + z);
  atomicMax_system(&wide, ~0ull + z);
  assert(narrow == 5 && wide == ~0ull);

  assert(__vimax_s32_relu(z - 5, -7) == 0 && __vimin_s32_relu(z + 5, 7) == 5);

  __half plus = zero, minus = __hneg(plus);
  assert(__half_as_ushort(__hmax(plus, minus)) == 0 && __half_as_ushort(__hmax(minus, plus)) == 0);
  assert(signbit(fminf(zero, -zero)) && signbit(fminf(-zero, zero)));
  assert(!signbit(fmax((double)zero, -0.0)) && !signbit(fmax(-0.0, (double)zero)));

  // Each is just above a tie, which rounding to a double first would make exact.
  assert(__ll2float_rn((1ll << 60) + (1ll << 36) + 1 + z) == 0x1.000002p60f);
  assert(float(__ull2bfloat16_rn((1ull << 60) + (1ull << 52) + 1 + z)) == 0x1.02p60f);
  assert(__fmaf_ieee_rn(0x1.001p0f, 0x1.001p0f, least) == 0x1.002002p0f);

  assert(isnan(__powf(zero - 2, 2)) && __fdividef(0x1p127f, 0x1p127f + zero) == 0);
  assert(float(__nv_fp8_e4m3(1000 + zero)) == 448 && float(__nv_fp8_e5m2(1.4f + zero)) == 1.5f);

  unsigned votes;
  long long sum;
  float literal;
  asm("{ .reg .pred p; setp.eq.u32 p, %1, 0; not.pred p, p; vote.sync.ballot.b32 %0, p, 1; }"
      : "=r"(votes)
      : "r"(z));
  asm("add.s64 %0, %1, %2;" : "=l"(sum) : "l"(10ll + z), "n"(-4));
  asm("mov.f32 %0, 0d3FF8000000000000;" : "=f"(literal));
  assert(votes == 0 && sum == 6 && literal == 1.5);
  assert(1ull << (sum << 32) == 1 && (1u + z) << (32 + z) == 0); // 32 bits of the amount count

  __shared__ float shared;
  shared = *global = least;
  atomicAdd(&shared, least);
  atomicAdd(global, least);
  assert(shared == 2 * least && *global == 0);
}
