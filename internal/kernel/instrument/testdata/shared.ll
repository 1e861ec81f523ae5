; Shared variables become tagged pointers. All extern __shared__ arrays are one object.
; On a GPU, a cast between address spaces must not change the tag.

@tile = internal addrspace(3) global [32 x i32] undef, align 4
@ints = external addrspace(3) global [0 x i32], align 4
@floats = external addrspace(3) global [0 x float], align 4

define ptx_kernel void @shared(i64 %i) {
  %at = getelementptr inbounds i32, ptr addrspace(3) @tile, i64 %i
  %generic = addrspacecast ptr addrspace(3) %at to ptr
  %x = load i32, ptr %generic, align 4
  store i32 %x, ptr addrspace(3) @ints, align 4
  store float 1.0, ptr addrspace(3) @floats, align 4
  ret void
}
