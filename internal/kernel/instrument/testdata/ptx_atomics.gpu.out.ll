; kernel ptx_atomics
; site 1: block-scoped atomic update, 4 bytes, edge 0
; site 2: atomic update, 4 bytes, edge 0

@irsift_variables = constant [0 x { ptr, i64, i64 }] zeroinitializer
@irsift_granule = constant i32 4
@irsift_stack_bytes = constant i32 131072
@irsift_most_depth = constant i32 0
@irsift_most_stack = constant i32 0
@irsift_most_locals = constant i32 0
@irsift_uses_warps = constant i32 0
@irsift_synchronises = constant i32 1
@irsift_names_barriers = constant i32 0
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
  %10 = call i32 asm sideeffect "atom.relaxed.cta.add.f32 $0, [$1], $2;", "=r,l,r,~{memory}"(ptr %9, i32 1065353216)
  %11 = zext i32 %10 to i64
  %12 = extractvalue { i64 } zeroinitializer, 0
  %13 = trunc i64 %11 to i32
  %14 = bitcast i32 %13 to float
  %15 = ptrtoint ptr %3 to i64
  %16 = inttoptr i64 %15 to ptr
  %17 = getelementptr i32, ptr %16, i32 0
  %18 = ptrtoint ptr %16 to i64
  %19 = ptrtoint ptr %16 to i64
  %20 = call ptr @irsift_access(i64 %19, i32 4, i32 4, i32 19, i32 32770, i32 2, i32 0, i32 0, i64 0)
  %21 = call i32 asm sideeffect "atom.relaxed.gpu.cas.b32 $0, [$1], $2, $3;", "=r,l,r,r,~{memory}"(ptr %20, i32 0, i32 1)
  %22 = zext i32 %21 to i64
  call void @irsift_fence(i32 1)
  %23 = extractvalue { i64 } zeroinitializer, 0
  %24 = trunc i64 %22 to i32
  ret void
}
