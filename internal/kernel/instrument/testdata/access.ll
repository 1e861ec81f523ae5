; Each load and store of global memory asks the runtime for its real address. A store also passes
; its value, through the stack if it is wider than 64 bits. The granule is the narrowest access.

define ptx_kernel void @access(ptr noalias %in, ptr noalias %out) {
  %x = load float, ptr %in, align 4, !invariant.load !{}
  store float %x, ptr %out, align 4
  %flag = load volatile i16, ptr %in, align 2
  store <4 x i32> splat (i32 7), ptr %out, align 16
  ret void
}
