; kernel warp
; site 1: __activemask, edge 0
; site 2: __syncwarp, edge 0
; site 3: shuffle, edge 0
; site 4: vote, edge 0
; site 5: match, edge 0
; site 6: warp reduction, edge 0

@irsift_variables = constant [0 x { ptr, i64, i64 }] zeroinitializer
@irsift_granule = constant i32 16
@irsift_stack_bytes = constant i32 131072
@irsift_most_depth = constant i32 0
@irsift_most_stack = constant i32 0
@irsift_most_locals = constant i32 0
@irsift_uses_warps = constant i32 2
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
@irsift_feature_count = constant i32 1
@irsift_comparison_count = constant i32 0
@irsift_variable_count = constant i32 0

; Function Attrs: alwaysinline null_pointer_is_valid
define void @irsift_thread(ptr %0) #2 {
  call void @irsift_edge(i32 0)
  %2 = getelementptr i8, ptr %0, i32 0
  %3 = load i32, ptr %2, align 4
  %4 = getelementptr i8, ptr %0, i32 16
  %5 = load i1, ptr %4, align 1
  %6 = call i32 @irsift_active_mask(i32 1)
  %7 = zext i32 %6 to i64
  %8 = trunc i64 %7 to i32
  %9 = zext i32 %8 to i64
  %10 = trunc i64 %9 to i32
  %11 = call i64 @irsift_warp(i32 2, i32 0, i32 %10, i64 0, i32 0, i32 0)
  %12 = zext i32 %3 to i64
  %13 = trunc i64 %12 to i32
  %14 = zext i32 %13 to i64
  %15 = call i64 @irsift_warp(i32 3, i32 3, i32 -1, i64 %14, i32 1, i32 31)
  %16 = trunc i64 %15 to i32
  %17 = zext i32 %16 to i64
  %18 = lshr i64 %15, 32
  %19 = select i1 true, i64 %18, i64 0
  %20 = trunc i64 %17 to i32
  %21 = zext i1 %5 to i64
  %22 = trunc i64 %21 to i1
  %23 = zext i1 %22 to i64
  %24 = call i64 @irsift_warp(i32 4, i32 8, i32 -1, i64 %23, i32 0, i32 0)
  %25 = trunc i64 %24 to i32
  %26 = zext i32 %25 to i64
  %27 = lshr i64 %24, 32
  %28 = select i1 true, i64 %27, i64 0
  %29 = trunc i64 %26 to i32
  %30 = zext i32 %3 to i64
  %31 = trunc i64 %30 to i32
  %32 = zext i32 %31 to i64
  %33 = call i64 @irsift_warp(i32 5, i32 9, i32 -1, i64 %32, i32 0, i32 0)
  %34 = trunc i64 %33 to i32
  %35 = zext i32 %34 to i64
  %36 = lshr i64 %33, 32
  %37 = select i1 true, i64 %36, i64 0
  %38 = trunc i64 %35 to i32
  %39 = zext i32 %3 to i64
  %40 = trunc i64 %39 to i32
  %41 = zext i32 %40 to i64
  %42 = call i64 @irsift_warp(i32 6, i32 15, i32 -1, i64 %41, i32 0, i32 0)
  %43 = trunc i64 %42 to i32
  %44 = zext i32 %43 to i64
  %45 = lshr i64 %42, 32
  %46 = select i1 true, i64 %45, i64 0
  %47 = trunc i64 %44 to i32
  ret void
}
