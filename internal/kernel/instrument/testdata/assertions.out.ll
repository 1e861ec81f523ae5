; kernel assertions
; variable 1: condition, constant, 6 bytes, at address 422212465065984
; site 1: assertion n > 0, edge 0
; site 2: trap, edge 0
; site 3: point that it promises never to reach, edge 0

@0 = private constant [6 x i8] c"n > 0\00", align 16
@irsift_variables = constant [1 x { ptr, i64, i64 }] [{ ptr, i64, i64 } { ptr @0, i64 6, i64 3 }]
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
@irsift_variable_count = constant i32 1

; Function Attrs: alwaysinline null_pointer_is_valid
define void @irsift_thread(ptr %0) #1 {
  call void @irsift_edge(i32 0)
  call void @irsift_print(i64 ptrtoint (ptr inttoptr (i64 422212465065984 to ptr) to i64), i64 0)
  call void @irsift_stop_if(i32 1, i32 1, i32 11)
  call void @irsift_stop_if(i32 1, i32 2, i32 11)
  call void @irsift_stop_if(i32 1, i32 3, i32 11)
  unreachable
}
