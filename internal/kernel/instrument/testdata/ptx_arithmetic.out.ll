; kernel guard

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
define void @irsift_thread(ptr %0) #0 {
  call void @irsift_edge(i32 0)
  %2 = getelementptr i8, ptr %0, i32 0
  %3 = load i32, ptr %2, align 4
  %4 = zext i32 %3 to i64
  %5 = call i64 @irsift_ptx(i32 29, i32 6, i32 6, i32 12288, i64 %4, i64 7, i64 0, i64 0)
  %6 = xor i64 %5, 1
  %7 = extractvalue { i64 } zeroinitializer, 0
  %8 = trunc i64 %5 to i1
  %9 = call i64 @irsift_ptx(i32 2, i32 2, i32 2, i32 128, i64 %4, i64 3, i64 0, i64 0)
  %10 = extractvalue { i64 } zeroinitializer, 0
  %11 = select i1 %8, i64 %9, i64 0
  %12 = trunc i64 %11 to i32
  ret void
}

; kernel carry
; unsupported: its inline PTX writes low, which it does not declare (k.cu:1)
