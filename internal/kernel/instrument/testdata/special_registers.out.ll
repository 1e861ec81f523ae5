; kernel special_registers
; dimensions: 2 of the block, 1 of the grid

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
define void @irsift_thread(ptr %0) #2 {
  call void @irsift_edge(i32 0)
  %2 = call i32 @irsift_special(i32 1)
  %3 = zext i32 %2 to i64
  %4 = trunc i64 %3 to i32
  %5 = call i32 @irsift_special(i32 3)
  %6 = zext i32 %5 to i64
  %7 = trunc i64 %6 to i32
  %8 = call i32 @irsift_special(i32 11)
  %9 = zext i32 %8 to i64
  %10 = trunc i64 %9 to i32
  %11 = call i32 @irsift_special(i32 12)
  %12 = zext i32 %11 to i64
  %13 = and i64 %12, 31
  %14 = trunc i64 %13 to i32
  %15 = call i32 @irsift_special(i32 12)
  %16 = zext i32 %15 to i64
  %17 = and i64 %16, 31
  %18 = trunc i64 %17 to i32
  %19 = zext i32 %18 to i64
  %20 = icmp ult i64 %19, 64
  %21 = shl i64 1, %19
  %22 = select i1 %20, i64 %21, i64 0
  %23 = sub i64 %22, 1
  %24 = trunc i64 %23 to i32
  %25 = call i64 @irsift_clock()
  ret void
}
