; kernel floats

@irsift_variables = constant [0 x { ptr, i64, i64 }] zeroinitializer
@irsift_granule = constant i32 16
@irsift_stack_bytes = constant i32 131072
@irsift_most_depth = constant i32 0
@irsift_most_stack = constant i32 0
@irsift_most_locals = constant i32 0
@irsift_uses_warps = constant i32 0
@irsift_synchronises = constant i32 0
@irsift_names_barriers = constant i32 0
@irsift_unset_count = constant i32 0
@irsift_pointer_count = constant i32 0
@irsift_pointers = constant [0 x { i32, i32 }] zeroinitializer
@irsift_site_pointers = constant [0 x i32] zeroinitializer
@irsift_edge_count = constant i32 1
@irsift_feature_count = constant i32 1
@irsift_comparison_count = constant i32 0
@irsift_variable_count = constant i32 0

; Function Attrs: alwaysinline null_pointer_is_valid
define void @irsift_thread(ptr %0) #1 {
  call void @irsift_edge(i32 0)
  %2 = getelementptr i8, ptr %0, i32 0
  %3 = load float, ptr %2, align 4
  %4 = getelementptr i8, ptr %0, i32 16
  %5 = load double, ptr %4, align 8
  %6 = bitcast float %3 to i32
  %7 = zext i32 %6 to i64
  %8 = trunc i64 %7 to i32
  %9 = call i32 asm "cvt.rzi.s32.f32 $0, $1;", "=r,r"(i32 %8)
  %10 = zext i32 %9 to i64
  %11 = trunc i64 %10 to i32
  %12 = sext i32 %11 to i64
  %13 = trunc i64 %12 to i32
  %14 = bitcast double %5 to i64
  %15 = call i64 asm "min.f64 $0, $1, $2;", "=l,l,l"(i64 %14, i64 0)
  %16 = bitcast i64 %15 to double
  %17 = bitcast float %3 to i32
  %18 = zext i32 %17 to i64
  %19 = bitcast float %3 to i32
  %20 = zext i32 %19 to i64
  %21 = trunc i64 %18 to i32
  %22 = trunc i64 %20 to i32
  %23 = call i32 asm "mul.rz.ftz.f32 $0, $1, $2;", "=r,r,r"(i32 %21, i32 %22)
  %24 = zext i32 %23 to i64
  %25 = trunc i64 %24 to i32
  %26 = bitcast i32 %25 to float
  %27 = bitcast float %3 to i32
  %28 = zext i32 %27 to i64
  %29 = trunc i64 %28 to i32
  %30 = call i32 asm "{ .reg .pred p, q; setp.ltu.f32 p, $1, $2; selp.b32 $0, 1, 0, p; }", "=r,r,r"(i32 %29, i32 1065353216)
  %31 = zext i32 %30 to i64
  %32 = xor i64 %31, 1
  %33 = extractvalue { i64 } zeroinitializer, 0
  %34 = trunc i64 %31 to i1
  %35 = select i1 %34, i64 1, i64 0
  %36 = trunc nuw nsw i64 %35 to i32
  ret void
}
