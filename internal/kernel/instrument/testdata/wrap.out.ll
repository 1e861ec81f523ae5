; kernel wrap
; site 1: read, 2 bytes, edge 0
; site 2: unsigned multiplication wraps around, edge 0
; site 3: write, 2 bytes, edge 0

@irsift_variables = constant [0 x { ptr, i64, i64 }] zeroinitializer
@irsift_granule = constant i32 2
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
  %8 = call { i32, i1 } @llvm.umul.with.overflow.i32(i32 %5, i32 %7)
  %9 = extractvalue { i32, i1 } %8, 1
  %10 = select i1 %9, i32 2, i32 0
  %11 = sext i32 %5 to i64
  %12 = sext i32 %7 to i64
  %13 = mul i64 %11, %12
  %14 = icmp slt i64 4294967295, %13
  %15 = select i1 %14, i32 2, i32 0
  %product.i = mul i32 %5, %7
  %16 = icmp slt i64 4294967295, %13
  %17 = zext i32 %product.i to i64
  %18 = select i1 %16, i64 %13, i64 %17
  %index.i = zext i32 %product.i to i64
  %19 = getelementptr i16, ptr %3, i64 %18
  %at.i = getelementptr i16, ptr %3, i64 %index.i
  %20 = ptrtoint ptr %19 to i64
  %21 = ptrtoint ptr %at.i to i64
  %22 = sub i64 %20, %21
  %23 = lshr i64 %22, 32
  %24 = select i1 true, i64 %23, i64 0
  %25 = sub i64 %24, 1
  %26 = icmp ult i64 %25, 65535
  %27 = trunc i64 %24 to i32
  %28 = shl i32 %27, 16
  %29 = select i1 true, i32 %28, i32 0
  %30 = or i32 %29, %15
  %31 = select i1 %26, i32 %30, i32 %10
  %32 = ptrtoint ptr %at.i to i64
  %33 = call ptr @irsift_access(i64 %32, i32 2, i32 2, i32 1, i32 1, i32 1, i32 %31, i32 0, i64 0)
  %x.i = load i16, ptr %33, align 2
  %masked.i = and i32 %product.i, 255
  %slot.i = zext nneg i32 %masked.i to i64
  %there.i = getelementptr i16, ptr %3, i64 %slot.i
  %34 = zext i16 %x.i to i64
  %35 = ptrtoint ptr %there.i to i64
  %36 = call ptr @irsift_access(i64 %35, i32 2, i32 2, i32 2, i32 3, i32 2, i32 %10, i32 0, i64 %34)
  store i16 %x.i, ptr %36, align 2
  ret void
}
