// Each kernel has an instruction that runs, and under -DMODIFIED one that irsift does not
// implement, which its comment names.

#ifdef MODIFIED
#define EITHER(plain, modified) modified
#else
#define EITHER(plain, modified) plain
#endif

#define KERNEL(name, plain, modified)                                                              \
  __global__ void name(unsigned *out, unsigned x) {                                                \
    asm volatile("{ .reg .pred p; .reg .b32 t;" EITHER(plain, modified) "; }"                      \
                 : "+r"(x)                                                                         \
                 : "l"(out));                                                                      \
    *out = x;                                                                                      \
  }

// clang-format off
KERNEL(magnitude, "max.f32 %0, %0, %0", "max.xorsign.abs.f32 %0, %0, %0") // max.xorsign.abs.f32
KERNEL(load, "ld.relaxed.gpu.u32 %0, [%1]", "ld.mmio.relaxed.sys.u32 %0, [%1]") // ld.mmio.relaxed.sys.u32
KERNEL(update, "red.shared::cta.add.u32 [%1], 1", "red.async.shared::cluster.add.u32 [%1], 1, [%1]") // red.async.shared::cluster.add.u32
KERNEL(carry, "add.cc.u32 t, %0, 1; addc.u32 %0, t, 0", "addc.u32 %0, %0, 0") // addc.u32
KERNEL(guard, "setp.eq.u32 p, %0, 0; @p mov.u32 %0, 1", "@outer mov.u32 %0, 1") // outer
KERNEL(branch, "bra done; done:", "bra elsewhere") // elsewhere

__global__ void intrinsic_magnitude(float *out, float x) {
  *out = EITHER(__nvvm_fmax_nan_f, __nvvm_fmax_xorsign_abs_f)(x, 1); // llvm.nvvm.fmax.xorsign.abs.f
}
