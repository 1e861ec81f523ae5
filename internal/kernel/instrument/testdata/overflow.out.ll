; kernel overflow
; site 1: write, 4 bytes, edge 0
; site 2: signed multiplication, edge 0
; site 3: conversion to a narrower type loses bits, edge 0
; site 4: unsigned addition wraps around, edge 0
; site 5: conversion to a signed type makes the value negative, edge 0

@irsift_variables = constant [0 x { ptr, i64, i64 }] zeroinitializer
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
@irsift_feature_count = constant i32 2
@irsift_comparison_count = constant i32 0
@irsift_variable_count = constant i32 0

; Function Attrs: alwaysinline null_pointer_is_valid
define void @irsift_thread(ptr %0) #0 {
  call void @irsift_edge(i32 0)
  %2 = getelementptr i8, ptr %0, i32 0
  %3 = load ptr, ptr %2, align 8
  %4 = getelementptr i8, ptr %0, i32 16
  %5 = load i32, ptr %4, align 4
  %6 = getelementptr i8, ptr %0, i32 32
  %7 = load i32, ptr %6, align 4
  %8 = getelementptr i8, ptr %0, i32 48
  %9 = load i64, ptr %8, align 8
  %10 = call { i32, i1 } @llvm.smul.with.overflow.i32(i32 %5, i32 %7)
  %11 = extractvalue { i32, i1 } %10, 1
  %12 = select i1 %11, i32 2, i32 0
  %start.i = mul i32 %5, %7
  %13 = trunc i64 %9 to i32
  %14 = sext i32 %13 to i64
  %15 = icmp ne i64 %14, %9
  %16 = zext i32 %13 to i64
  %17 = icmp ne i64 %16, %9
  %18 = and i1 %15, %17
  %19 = select i1 %18, i32 3, i32 0
  %narrow.i = trunc i64 %9 to i32
  %20 = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %start.i, i32 %narrow.i)
  %21 = extractvalue { i32, i1 } %20, 1
  %22 = select i1 %21, i32 4, i32 0
  %23 = icmp ne i32 %19, 0
  %24 = select i1 %23, i32 %19, i32 %22
  %sum.i = add i32 %start.i, %narrow.i
  %25 = icmp slt i32 %sum.i, 0
  %26 = select i1 %25, i32 5, i32 0
  %27 = icmp ne i32 %24, 0
  %28 = select i1 %27, i32 %24, i32 %26
  %index.i = sext i32 %sum.i to i64
  %at.i = getelementptr i32, ptr %3, i64 %index.i
  %value.i = add i32 %5, 1
  %29 = zext i32 %value.i to i64
  %30 = ptrtoint ptr %at.i to i64
  %31 = call ptr @irsift_access(i64 %30, i32 4, i32 4, i32 2, i32 1, i32 1, i32 %28, i32 %12, i64 %29)
  store i32 %value.i, ptr %31, align 4
  ret void
}

; kernel overflow_in_a_loop
; site 1: read, 1 bytes, edge 3
; site 2: signed addition, edge 1
; site 3: loop, edge 1

@irsift_variables = constant [0 x { ptr, i64, i64 }] zeroinitializer
@irsift_granule = constant i32 1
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
@irsift_edge_count = constant i32 4
@irsift_feature_count = constant i32 5
@irsift_comparison_count = constant i32 0
@irsift_variable_count = constant i32 0

; Function Attrs: alwaysinline null_pointer_is_valid
define void @irsift_thread(ptr %0) #0 {
  call void @irsift_edge(i32 0)
  %2 = getelementptr i8, ptr %0, i32 0
  %3 = load ptr, ptr %2, align 8
  %4 = getelementptr i8, ptr %0, i32 16
  %5 = load i1, ptr %4, align 1
  br label %loop.i

loop.i:                                           ; preds = %loop.i.loop.i_crit_edge, %1
  %6 = phi i32 [ 0, %1 ], [ %12, %loop.i.loop.i_crit_edge ]
  %7 = phi i32 [ 0, %1 ], [ %7, %loop.i.loop.i_crit_edge ]
  %i.i = phi i32 [ 0, %1 ], [ %next.i, %loop.i.loop.i_crit_edge ]
  call void @irsift_edge(i32 1)
  %8 = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %i.i, i32 1)
  %9 = extractvalue { i32, i1 } %8, 1
  %10 = select i1 %9, i32 2, i32 0
  %11 = icmp ne i32 %6, 0
  %12 = select i1 %11, i32 %6, i32 %10
  %next.i = add i32 %i.i, 1
  br i1 %5, label %loop.i.loop.i_crit_edge, label %overflow_in_a_loop.exit

loop.i.loop.i_crit_edge:                          ; preds = %loop.i
  call void @irsift_edge(i32 2)
  call void @irsift_loop(i32 3)
  br label %loop.i

overflow_in_a_loop.exit:                          ; preds = %loop.i
  call void @irsift_edge(i32 3)
  %at.i = getelementptr i8, ptr %3, i32 %i.i
  %13 = ptrtoint ptr %at.i to i64
  %14 = call ptr @irsift_access(i64 %13, i32 1, i32 1, i32 1, i32 1, i32 4, i32 %7, i32 %6, i64 0)
  %x.i = load i8, ptr %14, align 1
  ret void
}
