; kernel ptx_atomics
; site 1: block-scoped atomic update, 4 bytes, edge 0
; site 2: atomic update, 4 bytes, edge 0
; float operation 1: addition
; float operation 2: addition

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
@irsift_feature_count = constant i32 3
@irsift_comparison_count = constant i32 0
@irsift_variable_count = constant i32 0

; Function Attrs: alwaysinline null_pointer_is_valid
define void @irsift_thread(ptr %0) #0 {
  call void @irsift_edge(i32 0)
  %2 = getelementptr i8, ptr %0, i32 0
  %3 = load ptr, ptr %2, align 8
  %4 = ptrtoint ptr %3 to i64
  %5 = inttoptr i64 %4 to ptr
  %6 = getelementptr i32, ptr %5, i32 0
  %7 = ptrtoint ptr %5 to i64
  %8 = ptrtoint ptr %5 to i64
  %9 = call ptr @irsift_access(i64 %8, i32 4, i32 4, i32 3, i32 163841, i32 1, i32 0, i32 0, i64 0)
  %10 = load i32, ptr %9, align 4
  %11 = zext i32 %10 to i64
  %12 = call i64 @irsift_ptx(i32 0, i32 10, i32 10, i32 0, i64 %11, i64 1065353216, i64 0, i64 0)
  call void @irsift_note_float(i32 1, i32 199178, i64 %12, i64 %11, i64 1065353216, i64 0)
  %13 = call i32 @irsift_space(i64 %7)
  %14 = icmp eq i32 %13, 0
  %15 = zext i32 %10 to i64
  %16 = call i64 @irsift_ptx(i32 0, i32 10, i32 10, i32 16, i64 %15, i64 1065353216, i64 0, i64 0)
  call void @irsift_note_float(i32 2, i32 199178, i64 %16, i64 %15, i64 1065353216, i64 0)
  %17 = select i1 %14, i64 %16, i64 %12
  %18 = trunc i64 %17 to i32
  store i32 %18, ptr %9, align 4
  %19 = ptrtoint ptr %5 to i64
  call void @irsift_synchronise(i64 %19, i32 4, i32 68)
  %20 = zext i32 %10 to i64
  %21 = extractvalue { i64 } zeroinitializer, 0
  %22 = trunc i64 %20 to i32
  %23 = bitcast i32 %22 to float
  %24 = ptrtoint ptr %3 to i64
  %25 = inttoptr i64 %24 to ptr
  %26 = getelementptr i32, ptr %25, i32 0
  %27 = ptrtoint ptr %25 to i64
  %28 = ptrtoint ptr %25 to i64
  %29 = call ptr @irsift_access(i64 %28, i32 4, i32 4, i32 19, i32 32770, i32 2, i32 0, i32 0, i64 0)
  %30 = cmpxchg ptr %29, i32 0, i32 1 acquire acquire, align 4
  %31 = ptrtoint ptr %25 to i64
  %32 = extractvalue { i32, i1 } %30, 1
  %33 = select i1 %32, i32 89, i32 25
  call void @irsift_synchronise(i64 %31, i32 4, i32 %33)
  %34 = extractvalue { i32, i1 } %30, 0
  %35 = zext i32 %34 to i64
  %36 = extractvalue { i64 } zeroinitializer, 0
  %37 = trunc i64 %35 to i32
  ret void
}
