; kernel feedback
; site 1: loop, edge 6
; comparison 0: signed, 4 bytes
; comparison 1: signed, 4 bytes
; comparison 2: float, 4 bytes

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
@irsift_edge_count = constant i32 10
@irsift_feature_count = constant i32 13
@irsift_comparison_count = constant i32 3
@irsift_variable_count = constant i32 0

; Function Attrs: alwaysinline null_pointer_is_valid
define void @irsift_thread(ptr %0) #0 {
  call void @irsift_edge(i32 0)
  %2 = getelementptr i8, ptr %0, i32 0
  %3 = load i32, ptr %2, align 4
  %4 = getelementptr i8, ptr %0, i32 16
  %5 = load float, ptr %4, align 4
  %6 = zext i32 %3 to i64
  call void @irsift_compare(i32 0, i32 1, i64 %6, i64 3)
  %7 = zext i32 %3 to i64
  call void @irsift_compare(i32 1, i32 1, i64 %7, i64 9)
  switch i32 %3, label %.feedback.exit_crit_edge [
    i32 3, label %test.i
    i32 9, label %.loop.i_crit_edge
  ]

.loop.i_crit_edge:                                ; preds = %1
  call void @irsift_edge(i32 1)
  br label %loop.i

.feedback.exit_crit_edge:                         ; preds = %1
  call void @irsift_edge(i32 2)
  br label %feedback.exit

test.i:                                           ; preds = %1
  call void @irsift_edge(i32 3)
  %8 = bitcast float %5 to i32
  %9 = zext i32 %8 to i64
  call void @irsift_compare(i32 2, i32 0, i64 %9, i64 1065353216)
  %small.i = fcmp olt float %5, 1.000000e+00
  br i1 %small.i, label %test.i.loop.i_crit_edge, label %test.i.feedback.exit_crit_edge

test.i.feedback.exit_crit_edge:                   ; preds = %test.i
  call void @irsift_edge(i32 4)
  br label %feedback.exit

test.i.loop.i_crit_edge:                          ; preds = %test.i
  call void @irsift_edge(i32 5)
  br label %loop.i

loop.i:                                           ; preds = %loop.i.loop.i_crit_edge, %test.i.loop.i_crit_edge, %.loop.i_crit_edge
  %i.i = phi i32 [ 0, %.loop.i_crit_edge ], [ 1, %test.i.loop.i_crit_edge ], [ %next.i, %loop.i.loop.i_crit_edge ]
  call void @irsift_edge(i32 6)
  %next.i = add i32 %i.i, 1
  %done.i = icmp eq i32 %next.i, 8
  br i1 %done.i, label %loop.i.feedback.exit_crit_edge, label %loop.i.loop.i_crit_edge

loop.i.loop.i_crit_edge:                          ; preds = %loop.i
  call void @irsift_edge(i32 7)
  call void @irsift_loop(i32 1)
  br label %loop.i

loop.i.feedback.exit_crit_edge:                   ; preds = %loop.i
  call void @irsift_edge(i32 8)
  br label %feedback.exit

feedback.exit:                                    ; preds = %loop.i.feedback.exit_crit_edge, %test.i.feedback.exit_crit_edge, %.feedback.exit_crit_edge
  call void @irsift_edge(i32 9)
  ret void
}
