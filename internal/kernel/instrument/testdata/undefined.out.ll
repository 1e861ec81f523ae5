; kernel undefined
; site 1: division, edge 0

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
  %4 = getelementptr i8, ptr %0, i32 16
  %5 = load i32, ptr %4, align 4
  %6 = icmp ult i32 %5, 32
  %7 = ashr i32 %3, 31
  %8 = ashr i32 %3, %5
  %9 = select i1 %6, i32 %8, i32 %7
  %10 = icmp eq i32 %5, 0
  %11 = zext i1 %10 to i32
  call void @irsift_stop_if(i32 %11, i32 1, i32 14)
  %12 = icmp eq i32 %3, -2147483648
  %13 = icmp eq i32 %5, -1
  %14 = and i1 %12, %13
  %15 = select i1 %14, i32 1, i32 %5
  %quotient.i = sdiv i32 %3, %15
  %safe.i = udiv i32 %3, 3
  ret void
}
