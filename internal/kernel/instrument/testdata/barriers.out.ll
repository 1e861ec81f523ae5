; kernel barriers
; site 1: barrier, edge 0
; site 2: barrier, edge 0

@irsift_variables = constant [0 x { ptr, i64, i64 }] zeroinitializer
@irsift_granule = constant i32 16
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
  %3 = load i1, ptr %2, align 1
  %4 = call i64 @irsift_barrier(i32 1, i32 1, i32 0)
  %5 = trunc i64 %4 to i32
  %6 = zext i32 %5 to i64
  %7 = zext i1 %3 to i64
  %8 = trunc i64 %7 to i1
  %9 = zext i1 %8 to i32
  %10 = call i64 @irsift_barrier(i32 2, i32 1, i32 %9)
  %11 = trunc i64 %10 to i32
  %12 = zext i32 %11 to i64
  %13 = lshr i64 %10, 32
  %14 = select i1 true, i64 %13, i64 0
  %15 = icmp eq i64 %12, %14
  %16 = zext i1 %15 to i64
  %17 = trunc i64 %16 to i1
  call void @irsift_fence(i32 3)
  call void @irsift_fence(i32 7)
  ret void
}

; kernel barrier_in_a_loop
; site 1: barrier, edge 3
; site 2: loop, edge 1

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
@irsift_edge_count = constant i32 7
@irsift_feature_count = constant i32 7
@irsift_comparison_count = constant i32 0
@irsift_variable_count = constant i32 0

; Function Attrs: alwaysinline null_pointer_is_valid
define void @irsift_thread(ptr %0) #1 {
  call void @irsift_edge(i32 0)
  %2 = getelementptr i8, ptr %0, i32 0
  %3 = load i1, ptr %2, align 1
  %4 = getelementptr i8, ptr %0, i32 16
  %5 = load i1, ptr %4, align 1
  br label %loop.i

loop.i:                                           ; preds = %latch.i.loop.i_crit_edge, %1
  call void @irsift_edge(i32 1)
  br i1 %3, label %wait.i, label %loop.i.latch.i_crit_edge

loop.i.latch.i_crit_edge:                         ; preds = %loop.i
  call void @irsift_edge(i32 2)
  call void @irsift_skip_barrier(i32 1)
  br label %latch.i

wait.i:                                           ; preds = %loop.i
  call void @irsift_edge(i32 3)
  %6 = call i64 @irsift_barrier(i32 1, i32 1, i32 0)
  %7 = trunc i64 %6 to i32
  %8 = zext i32 %7 to i64
  br label %latch.i

latch.i:                                          ; preds = %loop.i.latch.i_crit_edge, %wait.i
  call void @irsift_edge(i32 4)
  br i1 %5, label %latch.i.loop.i_crit_edge, label %barrier_in_a_loop.exit

latch.i.loop.i_crit_edge:                         ; preds = %latch.i
  call void @irsift_edge(i32 5)
  call void @irsift_loop(i32 2)
  br label %loop.i

barrier_in_a_loop.exit:                           ; preds = %latch.i
  call void @irsift_edge(i32 6)
  ret void
}
