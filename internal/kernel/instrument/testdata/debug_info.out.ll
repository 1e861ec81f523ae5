; kernel app::fill
; parameter points at offset 0: Point * (pointer of 8)
; parameter mode at offset 16: Mode (signed of 4, map[Exact:2 Fast:-1])
; variable 1: scale, global, 4 bytes, at address 422212465065984
;   int (signed of 4), settable true, unset true, only read true
; site 1: read, 4 bytes, at [fill.cu:11], edge 0
; site 2: write, 4 bytes, at [fill.cu:6 fill.cu:12], edge 0
; line fill.cu:6: edges [0]
; line fill.cu:11: edges [0]
; line fill.cu:12: edges [0]

@0 = private constant i32 0, align 16
@irsift_variables = constant [1 x { ptr, i64, i64 }] [{ ptr, i64, i64 } { ptr @0, i64 4, i64 0 }]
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
@irsift_feature_count = constant i32 3
@irsift_comparison_count = constant i32 0
@irsift_variable_count = constant i32 1

; Function Attrs: alwaysinline null_pointer_is_valid
define void @irsift_thread(ptr %0) #0 {
  call void @irsift_edge(i32 0)
  %2 = getelementptr i8, ptr %0, i32 0
  %3 = load ptr, ptr %2, align 8
  %4 = getelementptr i8, ptr %0, i32 16
  %5 = load i32, ptr %4, align 4
  %6 = call ptr @irsift_access(i64 ptrtoint (ptr addrspace(1) addrspacecast (ptr inttoptr (i64 422212465065984 to ptr) to ptr addrspace(1)) to i64), i32 4, i32 4, i32 1, i32 1, i32 1, i32 0, i32 0, i64 0)
  %x.i = load i32, ptr %6, align 4
  %7 = zext i32 %x.i to i64
  %8 = ptrtoint ptr %3 to i64
  %9 = call ptr @irsift_access(i64 %8, i32 4, i32 4, i32 2, i32 2, i32 2, i32 0, i32 0, i64 %7)
  store i32 %x.i, ptr %9, align 4
  ret void
}
