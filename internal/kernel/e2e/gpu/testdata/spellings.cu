// Functions whose intrinsics spell an instruction otherwise than PTX does, or that NVPTX lacks.

#include <cuda_bf16.h>
#include <cuda_fp8.h>

__device__ float generic_sqrt(float) asm("llvm.nvvm.sqrt.f");

__global__ void spellings(const float *in, double *out) {
  float x = in[0], y = in[1];
  *out++ = __float2ll_rd(x) + __double2uint_ru(x) + __nvvm_saturate_ftz_f(x) + __nvvm_floor_d(y);
  *out++ = generic_sqrt(x) + __nvvm_fmax_nan_f(x, y) + __fadd_rz(x, y) + __dsqrt_rd(y);
  *out++ = fmodf(x, y) + ldexpf(x, 3) + atan2f(x, y) + tanh((double)x) + lgammaf(x) + j0f(x);
  *out++ = (signed char)__nv_bfloat16(x) + float(__nv_fp8_e4m3(y)) + (short)x + fminf(x, y);
}
