; The CPU computes maths with the C library, and a GPU with libdevice. See the folder libraries.

define ptx_kernel void @libdevice(ptr %out, float %x) {
  %erf = call float @__nv_erff(float %x)
  %sine = call float @llvm.sin.f32(float %erf)
  %rest = frem float %sine, 2.0
  %arch = call i32 @__nv_arch()
  store i32 %arch, ptr %out, align 4
  ret void
}

declare float @__nv_erff(float)
declare i32 @__nv_arch()
