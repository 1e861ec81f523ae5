; kernel variables
; variable 1: weights, constant, 8 bytes, at address 422212465065984
; variable 2: total, global, 4 bytes, at address 703687441776640
; variable 3: target, global, 8 bytes, at address 985162418487296
; site 1: read, 4 bytes, edge 0
; site 2: read, 8 bytes, edge 0
; site 3: write, 4 bytes, edge 0

@0 = private constant [2 x i32] [i32 3, i32 5], align 16
@1 = private constant i32 0, align 16
@2 = private constant ptr addrspace(1) addrspacecast (ptr inttoptr (i64 703687441776640 to ptr) to ptr addrspace(1)), align 16
@irsift_variables = constant [3 x { ptr, i64, i64 }] [{ ptr, i64, i64 } { ptr @0, i64 8, i64 3 }, { ptr, i64, i64 } { ptr @1, i64 4, i64 0 }, { ptr, i64, i64 } { ptr @2, i64 8, i64 0 }]
@irsift_granule = constant i32 4
@irsift_stack_bytes = constant i32 131072
@irsift_most_depth = constant i32 0
@irsift_most_stack = constant i32 0
@irsift_most_locals = constant i32 0
@irsift_uses_warps = constant i32 0
@irsift_synchronises = constant i32 0
@irsift_names_barriers = constant i32 0
@irsift_has_copies = constant i32 0
@irsift_has_async_proxy = constant i32 0
@irsift_has_mbarriers = constant i32 0
@irsift_is_triton = constant i32 0
@irsift_uses_clusters = constant i32 0
@irsift_cluster = constant [3 x i32] [i32 1, i32 1, i32 1]
@irsift_unset_count = constant i32 0
@irsift_pointer_count = constant i32 0
@irsift_pointers = constant [0 x { i32, i32 }] zeroinitializer
@irsift_site_pointers = constant [0 x i32] zeroinitializer
@irsift_edge_count = constant i32 1
@irsift_feature_count = constant i32 4
@irsift_comparison_count = constant i32 0
@irsift_variable_count = constant i32 3

; Function Attrs: alwaysinline null_pointer_is_valid
define void @irsift_thread(ptr %0) #0 {
  call void @irsift_edge(i32 0)
  %2 = call ptr @irsift_access(i64 ptrtoint (ptr addrspace(4) addrspacecast (ptr inttoptr (i64 422212465065984 to ptr) to ptr addrspace(4)) to i64), i32 4, i32 4, i32 1, i32 1, i32 1, i32 0, i32 0, i64 0)
  %weight.i = load i32, ptr %2, align 4
  %3 = call ptr @irsift_access(i64 ptrtoint (ptr addrspace(1) addrspacecast (ptr inttoptr (i64 985162418487296 to ptr) to ptr addrspace(1)) to i64), i32 8, i32 8, i32 1, i32 2, i32 2, i32 0, i32 0, i64 0)
  %to.i = load ptr addrspace(1), ptr %3, align 8
  %4 = zext i32 %weight.i to i64
  %5 = ptrtoint ptr addrspace(1) %to.i to i64
  %6 = call ptr @irsift_access(i64 %5, i32 4, i32 4, i32 2, i32 3, i32 3, i32 0, i32 0, i64 %4)
  store i32 %weight.i, ptr %6, align 4
  ret void
}
