; __device__ and __constant__ variables become tagged pointers, in one another's initialisers too.
; The runtime allocates them from the table irsift_variables. An unused one is dropped.

@weights = addrspace(4) externally_initialized constant [2 x i32] [i32 3, i32 5], align 4
@total = addrspace(1) externally_initialized global i32 0, align 4
@target = addrspace(1) externally_initialized global ptr addrspace(1) @total, align 8
@unused = addrspace(1) global i32 9, align 4

define ptx_kernel void @variables() {
  %weight = load i32, ptr addrspace(4) @weights, align 4
  %to = load ptr addrspace(1), ptr addrspace(1) @target, align 8
  store i32 %weight, ptr addrspace(1) %to, align 4
  ret void
}
