; kernel finite
; site 1: write, 4 bytes, edge 0
; float operation 1: division
; float operation 2: addition
; comparison 0: float, 4 bytes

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
@irsift_feature_count = constant i32 3
@irsift_comparison_count = constant i32 1
@irsift_variable_count = constant i32 0

; Function Attrs: alwaysinline null_pointer_is_valid
define void @irsift_thread(ptr %0) #0 {
  call void @irsift_edge(i32 0)
  %2 = getelementptr i8, ptr %0, i32 0
  %3 = load ptr, ptr %2, align 8
  %4 = getelementptr i8, ptr %0, i32 16
  %5 = load float, ptr %4, align 4
  %sum.i = fadd float %5, 1.000000e+00
  %6 = bitcast float %sum.i to i32
  %7 = zext i32 %6 to i64
  %8 = bitcast float %5 to i32
  %9 = zext i32 %8 to i64
  call void @irsift_note_float(i32 2, i32 68106, i64 %7, i64 %9, i64 1065353216, i64 0)
  %quotient.i = fdiv float 1.000000e+00, %sum.i
  %10 = bitcast float %quotient.i to i32
  %11 = zext i32 %10 to i64
  %12 = bitcast float %sum.i to i32
  %13 = zext i32 %12 to i64
  call void @irsift_note_float(i32 1, i32 199178, i64 %11, i64 1065353216, i64 %13, i64 0)
  %product.i = fmul float %5, %5
  %14 = bitcast float %product.i to i32
  %15 = zext i32 %14 to i64
  call void @irsift_compare(i32 0, i32 0, i64 %15, i64 1073741824)
  %isLarge.i = fcmp ogt float %product.i, 2.000000e+00
  %result.i = select i1 %isLarge.i, float %quotient.i, float 0.000000e+00
  %16 = bitcast float %result.i to i32
  %17 = zext i32 %16 to i64
  %18 = ptrtoint ptr %3 to i64
  %19 = call ptr @irsift_access(i64 %18, i32 4, i32 4, i32 6, i32 1, i32 1, i32 0, i32 0, i64 %17)
  store float %result.i, ptr %19, align 4
  ret void
}
