; kernel orders
; site 1: block-scoped atomic write, 4 bytes, edge 0
; site 2: atomic update, 4 bytes, edge 0

@irsift_variables = constant [0 x { ptr, i64, i64 }] zeroinitializer
@irsift_granule = constant i32 4
@irsift_stack_bytes = constant i32 131072
@irsift_most_depth = constant i32 0
@irsift_most_stack = constant i32 0
@irsift_most_locals = constant i32 0
@irsift_uses_warps = constant i32 0
@irsift_synchronises = constant i32 2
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
  %5 = call ptr @irsift_access(i64 %4, i32 4, i32 4, i32 2, i32 163841, i32 1, i32 0, i32 0, i64 1)
  store atomic i32 1, ptr %5 syncscope("block") release, align 4
  %6 = ptrtoint ptr %3 to i64
  call void @irsift_synchronise(i64 %6, i32 4, i32 38)
  %7 = ptrtoint ptr %3 to i64
  %8 = call ptr @irsift_access(i64 %7, i32 4, i32 4, i32 19, i32 32770, i32 2, i32 0, i32 0, i64 1)
  %swap.i = cmpxchg ptr %8, i32 1, i32 2 acq_rel monotonic, align 4
  %9 = ptrtoint ptr %3 to i64
  %10 = extractvalue { i32, i1 } %swap.i, 1
  %11 = select i1 %10, i32 91, i32 24
  call void @irsift_synchronise(i64 %9, i32 4, i32 %11)
  call void @irsift_fence(i32 1)
  ret void
}
