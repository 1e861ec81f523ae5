; kernel shared
; variable 1: tile, shared, 128 bytes, at address 422212465065984
; variable 2: ints, dynamic shared, 0 bytes, at address 703687441776640
; site 1: read, 4 bytes, edge 0
; site 2: write, 4 bytes, edge 0
; site 3: write, 4 bytes, edge 0

@irsift_variables = constant [2 x { ptr, i64, i64 }] [{ ptr, i64, i64 } { ptr null, i64 128, i64 1 }, { ptr, i64, i64 } { ptr null, i64 0, i64 2 }]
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
@irsift_variable_count = constant i32 2

; Function Attrs: alwaysinline null_pointer_is_valid
define void @irsift_thread(ptr %0) #0 {
  call void @irsift_edge(i32 0)
  %2 = getelementptr i8, ptr %0, i32 0
  %3 = load i64, ptr %2, align 8
  %at.i = getelementptr i32, ptr addrspace(3) addrspacecast (ptr inttoptr (i64 422212465065984 to ptr) to ptr addrspace(3)), i64 %3
  %generic.i = addrspacecast ptr addrspace(3) %at.i to ptr
  %4 = ptrtoint ptr %generic.i to i64
  %5 = call ptr @irsift_access(i64 %4, i32 4, i32 4, i32 1, i32 1, i32 1, i32 0, i32 0, i64 0)
  %x.i = load i32, ptr %5, align 4
  %6 = zext i32 %x.i to i64
  %7 = call ptr @irsift_access(i64 ptrtoint (ptr addrspace(3) addrspacecast (ptr inttoptr (i64 703687441776640 to ptr) to ptr addrspace(3)) to i64), i32 4, i32 4, i32 2, i32 2, i32 2, i32 0, i32 0, i64 %6)
  store i32 %x.i, ptr %7, align 4
  %8 = call ptr @irsift_access(i64 ptrtoint (ptr addrspace(3) addrspacecast (ptr inttoptr (i64 703687441776640 to ptr) to ptr addrspace(3)) to i64), i32 4, i32 4, i32 6, i32 3, i32 3, i32 0, i32 0, i64 1065353216)
  store float 1.000000e+00, ptr %8, align 4
  ret void
}
