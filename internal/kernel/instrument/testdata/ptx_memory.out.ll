; kernel ptx_memory
; site 1: read, 4 bytes, edge 0
; site 2: unsigned addition wraps around, edge 0
; site 3: read, 4 bytes, edge 0
; site 4: block-scoped atomic write, 4 bytes, edge 0

@irsift_variables = constant [0 x { ptr, i64, i64 }] zeroinitializer
@irsift_granule = constant i32 4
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
@irsift_feature_count = constant i32 4
@irsift_comparison_count = constant i32 0
@irsift_variable_count = constant i32 0

; Function Attrs: alwaysinline null_pointer_is_valid
define void @irsift_thread(ptr %0) #1 {
  call void @irsift_edge(i32 0)
  %2 = getelementptr i8, ptr %0, i32 0
  %3 = load ptr, ptr %2, align 8
  %4 = ptrtoint ptr %3 to i64
  %5 = call { i64, i1 } @llvm.uadd.with.overflow.i64(i64 %4, i64 8)
  %6 = extractvalue { i64, i1 } %5, 1
  %7 = select i1 %6, i32 2, i32 0
  %8 = add i64 %4, 8
  %9 = inttoptr i64 %8 to ptr
  %10 = getelementptr i32, ptr %9, i32 0
  %11 = ptrtoint ptr %10 to i64
  %12 = call ptr @irsift_access(i64 %11, i32 4, i32 8, i32 1, i32 1, i32 1, i32 %7, i32 0, i64 0)
  %13 = load i32, ptr %12, align 8
  %14 = zext i32 %13 to i64
  %15 = getelementptr i32, ptr %9, i32 1
  %16 = ptrtoint ptr %15 to i64
  %17 = call ptr @irsift_access(i64 %16, i32 4, i32 4, i32 1, i32 3, i32 2, i32 %7, i32 0, i64 0)
  %18 = load i32, ptr %17, align 4
  %19 = zext i32 %18 to i64
  %20 = extractvalue { i64, i64 } zeroinitializer, 0
  %21 = extractvalue { i64, i64 } zeroinitializer, 1
  %22 = trunc i64 %14 to i32
  %23 = insertvalue { i32, i32 } zeroinitializer, i32 %22, 0
  %24 = trunc i64 %19 to i32
  %25 = insertvalue { i32, i32 } %23, i32 %24, 1
  %26 = ptrtoint ptr %3 to i64
  %27 = inttoptr i64 %26 to ptr
  %28 = ptrtoint ptr %27 to i64
  %29 = call ptr @irsift_access(i64 %28, i32 4, i32 4, i32 2, i32 163844, i32 3, i32 0, i32 0, i64 1)
  store atomic volatile i32 1, ptr %29 release, align 4
  %30 = ptrtoint ptr %27 to i64
  call void @irsift_synchronise(i64 %30, i32 4, i32 38)
  %31 = ptrtoint ptr %3 to i64
  %32 = call i32 @irsift_space(i64 %31)
  %33 = icmp eq i32 %32, 1
  %34 = zext i1 %33 to i64
  %35 = trunc i64 %34 to i1
  ret void
}
