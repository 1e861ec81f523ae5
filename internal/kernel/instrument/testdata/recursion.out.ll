; kernel recursion
; site 1: call, edge 0
; site 2: inner, 4 bytes, edge 0
; call stack: 25236 bytes

@irsift_variables = constant [0 x { ptr, i64, i64 }] zeroinitializer
@irsift_granule = constant i32 16
@irsift_stack_bytes = constant i32 1179648
@irsift_most_depth = constant i32 31
@irsift_most_stack = constant i32 21120
@irsift_most_locals = constant i32 4000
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
@irsift_edge_count = constant i32 5
@irsift_feature_count = constant i32 5
@irsift_comparison_count = constant i32 0
@irsift_variable_count = constant i32 0

; Function Attrs: alwaysinline null_pointer_is_valid
define internal void @recurse(ptr %outer, i1 %again) #0 {
  %inner = alloca i32, align 4
  call void @irsift_edge(i32 0)
  %1 = call i32 @irsift_enter(i32 1)
  %2 = alloca i32, align 16
  %3 = call i64 @irsift_local(ptr %2, i32 4, i32 2)
  %4 = inttoptr i64 %3 to ptr
  br i1 %again, label %deeper, label %.exit_crit_edge

.exit_crit_edge:                                  ; preds = %0
  call void @irsift_edge(i32 1)
  br label %exit

deeper:                                           ; preds = %0
  call void @irsift_edge(i32 2)
  call void @recurse(ptr %4, i1 true)
  br label %exit

exit:                                             ; preds = %.exit_crit_edge, %deeper
  call void @irsift_edge(i32 3)
  call void @irsift_leave(i32 %1)
  ret void
}

; Function Attrs: alwaysinline null_pointer_is_valid
define void @irsift_thread(ptr %0) #0 {
  call void @irsift_edge(i32 4)
  %2 = getelementptr i8, ptr %0, i32 0
  %3 = load i1, ptr %2, align 1
  call void @recurse(ptr null, i1 %3)
  ret void
}
