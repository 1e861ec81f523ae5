; The CPU emulates the floating-point instructions whose result LLVM leaves open. A GPU runs them itself.

define ptx_kernel void @floats(float %x, double %y) {
  %cast = fptosi float %x to i32
  %least = call double @llvm.minnum.f64(double %y, double 0.0)
  %product = call float @llvm.nvvm.mul.rz.ftz.f(float %x, float %x)
  %less = call i32 asm "{ .reg .pred p; setp.ltu.f32 p, $1, 0f3F800000; selp.u32 $0, 1, 0, p; }", "=r,f"(float %x)
  ret void
}
