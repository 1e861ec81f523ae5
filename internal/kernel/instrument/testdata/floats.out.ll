; kernel floats

@irsift_variables = constant [0 x { ptr, i64, i64 }] zeroinitializer
@irsift_granule = constant i32 16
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
@irsift_feature_count = constant i32 1
@irsift_comparison_count = constant i32 0
@irsift_variable_count = constant i32 0

; Function Attrs: alwaysinline null_pointer_is_valid
define void @irsift_thread(ptr %0) #1 {
  call void @irsift_edge(i32 0)
  %2 = getelementptr i8, ptr %0, i32 0
  %3 = load float, ptr %2, align 4
  %4 = getelementptr i8, ptr %0, i32 16
  %5 = load double, ptr %4, align 8
  %6 = bitcast float %3 to i32
  %7 = zext i32 %6 to i64
  %8 = call i64 @irsift_ptx(i32 31, i32 6, i32 10, i32 5, i64 %7, i64 0, i64 0, i64 0)
  %9 = trunc i64 %8 to i32
  %10 = sext i32 %9 to i64
  %11 = trunc i64 %10 to i32
  %12 = bitcast double %5 to i64
  %13 = call i64 @irsift_ptx(i32 8, i32 11, i32 11, i32 0, i64 %12, i64 0, i64 0, i64 0)
  %14 = bitcast i64 %13 to double
  %15 = bitcast float %3 to i32
  %16 = zext i32 %15 to i64
  %17 = bitcast float %3 to i32
  %18 = zext i32 %17 to i64
  %19 = call i64 @irsift_ptx(i32 2, i32 10, i32 10, i32 17, i64 %16, i64 %18, i64 0, i64 0)
  %20 = trunc i64 %19 to i32
  %21 = bitcast i32 %20 to float
  %22 = bitcast float %3 to i32
  %23 = zext i32 %22 to i64
  %24 = call i64 @irsift_ptx(i32 29, i32 10, i32 10, i32 36864, i64 %23, i64 1065353216, i64 0, i64 0)
  %25 = xor i64 %24, 1
  %26 = extractvalue { i64 } zeroinitializer, 0
  %27 = trunc i64 %24 to i1
  %28 = select i1 %27, i64 1, i64 0
  %29 = trunc nuw nsw i64 %28 to i32
  ret void
}
