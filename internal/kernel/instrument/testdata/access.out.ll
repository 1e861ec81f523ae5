; kernel access
; site 1: read, 4 bytes, edge 0
; site 2: write, 4 bytes, edge 0
; site 3: volatile read, 2 bytes, edge 0
; site 4: write, 16 bytes, edge 0

@irsift_variables = constant [0 x { ptr, i64, i64 }] zeroinitializer
@irsift_granule = constant i32 2
@irsift_stack_bytes = constant i32 131072
@irsift_most_depth = constant i32 0
@irsift_most_stack = constant i32 0
@irsift_most_locals = constant i32 0
@irsift_uses_warps = constant i32 0
@irsift_synchronises = constant i32 1
@irsift_names_barriers = constant i32 0
@irsift_has_copies = constant i32 0
@irsift_has_async_proxy = constant i32 0
@irsift_has_mbarriers = constant i32 0
@irsift_is_triton = constant i32 0
@irsift_uses_clusters = constant i32 0
@irsift_cluster = constant [3 x i32] [i32 1, i32 1, i32 1]
@irsift_unset_count = constant i32 0
@irsift_pointer_count = constant i32 2
@irsift_pointers = constant [2 x { i32, i32 }] [{ i32, i32 } { i32 0, i32 1 }, { i32, i32 } { i32 16, i32 1 }]
@irsift_site_pointers = constant [4 x i32] [i32 1, i32 2, i32 1, i32 2]
@irsift_edge_count = constant i32 1
@irsift_feature_count = constant i32 5
@irsift_comparison_count = constant i32 0
@irsift_variable_count = constant i32 0

; Function Attrs: alwaysinline null_pointer_is_valid
define void @irsift_thread(ptr %0) #0 {
  %2 = alloca <4 x i32>, align 16
  call void @irsift_edge(i32 0)
  %3 = getelementptr i8, ptr %0, i32 0
  %4 = load ptr, ptr %3, align 8
  %5 = getelementptr i8, ptr %0, i32 16
  %6 = load ptr, ptr %5, align 8
  %7 = ptrtoint ptr %4 to i64
  %8 = call ptr @irsift_access(i64 %7, i32 4, i32 4, i32 1, i32 1, i32 1, i32 0, i32 0, i64 0)
  %x.i = load float, ptr %8, align 4
  %9 = bitcast float %x.i to i32
  %10 = zext i32 %9 to i64
  %11 = ptrtoint ptr %6 to i64
  %12 = call ptr @irsift_access(i64 %11, i32 4, i32 4, i32 6, i32 2, i32 2, i32 0, i32 0, i64 %10)
  store float %x.i, ptr %12, align 4
  %13 = ptrtoint ptr %4 to i64
  %14 = call ptr @irsift_access(i64 %13, i32 2, i32 2, i32 1, i32 98307, i32 3, i32 0, i32 0, i64 0)
  %flag.i = load volatile i16, ptr %14, align 2
  %15 = ptrtoint ptr %4 to i64
  call void @irsift_synchronise(i64 %15, i32 2, i32 0)
  store <4 x i32> splat (i32 7), ptr %2, align 16
  %16 = ptrtoint ptr %6 to i64
  %17 = call ptr @irsift_access_range(i64 %16, i64 16, i32 16, i32 2, i32 4, i32 4, i32 0, i32 0, ptr %2)
  store <4 x i32> splat (i32 7), ptr %17, align 16
  ret void
}
