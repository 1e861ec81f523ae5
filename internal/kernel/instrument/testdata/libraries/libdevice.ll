; Stands in for a CUDA toolkit's libdevice.

@arch = private constant [12 x i8] c"__CUDA_ARCH\00"

define i32 @__nv_arch() {
  %arch = call i32 @__nvvm_reflect(ptr @arch)
  ret i32 %arch
}

declare i32 @__nvvm_reflect(ptr)
