; kernel named_barriers
; site 1: barrier, edge 0
; site 2: barrier, edge 0
; site 3: barrier, edge 0

@irsift_variables = constant [0 x { ptr, i64, i64 }] zeroinitializer
@irsift_granule = constant i32 16
@irsift_stack_bytes = constant i32 131072
@irsift_most_depth = constant i32 0
@irsift_most_stack = constant i32 0
@irsift_most_locals = constant i32 0
@irsift_uses_warps = constant i32 0
@irsift_synchronises = constant i32 1
@irsift_names_barriers = constant i32 1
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
@irsift_feature_count = constant i32 1
@irsift_comparison_count = constant i32 0
@irsift_variable_count = constant i32 0

; Function Attrs: alwaysinline null_pointer_is_valid
define void @irsift_thread(ptr %0) #1 {
  call void @irsift_edge(i32 0)
  %2 = getelementptr i8, ptr %0, i32 0
  %3 = load i32, ptr %2, align 4
  %4 = getelementptr i8, ptr %0, i32 16
  %5 = load i1, ptr %4, align 1
  %6 = call i64 @irsift_named_barrier(i32 1, i32 1, i32 1, i32 0, i32 0)
  %7 = trunc i64 %6 to i32
  %8 = zext i32 %7 to i64
  %9 = zext i32 %3 to i64
  %10 = trunc i64 %9 to i32
  %11 = call i64 @irsift_named_barrier(i32 2, i32 2, i32 %10, i32 64, i32 0)
  %12 = trunc i64 %11 to i32
  %13 = zext i32 %12 to i64
  %14 = zext i1 %5 to i64
  %15 = trunc i64 %14 to i1
  %16 = zext i1 %15 to i32
  %17 = call i64 @irsift_named_barrier(i32 3, i32 1, i32 0, i32 96, i32 %16)
  %18 = trunc i64 %17 to i32
  %19 = zext i32 %18 to i64
  %20 = trunc i64 %19 to i32
  ret void
}
