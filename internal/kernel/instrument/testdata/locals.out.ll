; kernel locals
; site 1: write, 8 bytes, edge 0
; site 2: read, 4 bytes, edge 0
; site 3: write, 4 bytes, edge 0
; site 4: write, 4 bytes, edge 0
; site 5: indexed, 16 bytes, edge 0
; site 6: overrun, 8 bytes, edge 0
; site 7: pair, 8 bytes, edge 0

@irsift_variables = constant [0 x { ptr, i64, i64 }] zeroinitializer
@irsift_granule = constant i32 16
@irsift_stack_bytes = constant i32 131072
@irsift_most_depth = constant i32 0
@irsift_most_stack = constant i32 0
@irsift_most_locals = constant i32 3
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
@irsift_feature_count = constant i32 5
@irsift_comparison_count = constant i32 0
@irsift_variable_count = constant i32 0

; Function Attrs: alwaysinline null_pointer_is_valid
define void @irsift_thread(ptr %0) #1 {
  %indexed.i = alloca [4 x i32], align 4
  %overrun.i = alloca [2 x i32], align 4
  %2 = alloca [4 x i32], align 16
  call void @irsift_edge(i32 0)
  %3 = call i64 @irsift_local(ptr %2, i32 16, i32 5)
  %4 = inttoptr i64 %3 to ptr
  %5 = alloca [2 x i32], align 16
  %6 = call i64 @irsift_local(ptr %5, i32 8, i32 6)
  %7 = inttoptr i64 %6 to ptr
  %8 = alloca [2 x i32], align 16
  %9 = call i64 @irsift_local(ptr %8, i32 8, i32 7)
  %10 = inttoptr i64 %9 to ptr
  %11 = getelementptr i8, ptr %0, i32 0
  %pair = alloca [2 x i32], align 16
  %12 = ptrtoint ptr %10 to i64
  %13 = call ptr @irsift_access_range(i64 %12, i64 8, i32 16, i32 2, i32 1, i32 1, i32 0, i32 0, ptr %11)
  call void @llvm.memmove.p0.p0.i64(ptr align 16 %13, ptr align 16 %11, i64 8, i1 false)
  %14 = getelementptr i8, ptr %0, i32 16
  %15 = load i64, ptr %14, align 8
  %member.i = getelementptr i32, ptr %10, i64 %15
  %16 = ptrtoint ptr %member.i to i64
  %17 = call ptr @irsift_access(i64 %16, i32 4, i32 4, i32 1, i32 2, i32 2, i32 0, i32 0, i64 0)
  %first.i = load i32, ptr %17, align 4
  %element.i = getelementptr [4 x i32], ptr %4, i64 0, i64 %15
  %18 = zext i32 %first.i to i64
  %19 = ptrtoint ptr %element.i to i64
  %20 = call ptr @irsift_access(i64 %19, i32 4, i32 4, i32 2, i32 3, i32 3, i32 0, i32 0, i64 %18)
  store i32 %first.i, ptr %20, align 4
  %beyond.i = getelementptr [2 x i32], ptr %7, i64 0, i64 2
  %21 = zext i32 %first.i to i64
  %22 = ptrtoint ptr %beyond.i to i64
  %23 = call ptr @irsift_access(i64 %22, i32 4, i32 4, i32 2, i32 4, i32 4, i32 0, i32 0, i64 %21)
  store i32 %first.i, ptr %23, align 4
  ret void
}
