; kernel shared_address
; variable 1: first, shared, 32 bytes, at address 422212465065984
; variable 2: dynamic, dynamic shared, 0 bytes, at address 703687441776640
; variable 3: second, shared, 32 bytes, at address 985162418487296
; site 1: write, 4 bytes, edge 0
; site 2: unsigned addition wraps around, edge 0
; site 3: write, 4 bytes, edge 0

@irsift_variables = constant [3 x { ptr, i64, i64 }] [{ ptr, i64, i64 } { ptr null, i64 32, i64 1 }, { ptr, i64, i64 } { ptr null, i64 0, i64 2 }, { ptr, i64, i64 } { ptr null, i64 32, i64 1 }]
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
@irsift_comparison_count = constant i32 0
@irsift_variable_count = constant i32 3

; Function Attrs: alwaysinline null_pointer_is_valid
define void @irsift_thread(ptr %0) #0 {
  call void @irsift_edge(i32 0)
  %2 = getelementptr i8, ptr %0, i32 0
  %3 = load i32, ptr %2, align 4
  %4 = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %3, i32 4100)
  %5 = extractvalue { i32, i1 } %4, 1
  %6 = select i1 %5, i32 2, i32 0
  %7 = sext i32 %3 to i64
  %8 = add i64 %7, 4100
  %9 = icmp slt i64 4294967295, %8
  %10 = select i1 %9, i32 2, i32 0
  %address.i = add i32 %3, 4100
  %11 = icmp slt i64 4294967295, %8
  %12 = zext i32 %address.i to i64
  %13 = select i1 %11, i64 %8, i64 %12
  %14 = zext i32 %address.i to i64
  %15 = trunc i64 %14 to i32
  %16 = sext i32 %15 to i64
  %17 = icmp slt i64 %16, 2576
  %18 = select i1 %17, i64 422212465064960, i64 985162418483200
  %19 = icmp slt i64 %16, 5136
  %20 = select i1 %19, i64 %18, i64 703687441770496
  %21 = add i64 %16, %20
  %22 = add i64 %14, 70368744177664
  %23 = icmp ult i64 %22, 140737488355328
  %24 = select i1 %23, i64 %21, i64 %13
  %25 = select i1 %23, i32 0, i32 %10
  %26 = select i1 %23, i64 %21, i64 %14
  %27 = inttoptr i64 %24 to ptr
  %28 = inttoptr i64 %26 to ptr
  %29 = addrspacecast ptr %27 to ptr addrspace(3)
  %30 = addrspacecast ptr %28 to ptr addrspace(3)
  %31 = ptrtoint ptr addrspace(3) %29 to i64
  %32 = ptrtoint ptr addrspace(3) %30 to i64
  %33 = sub i64 %31, %32
  %34 = lshr i64 %33, 32
  %35 = select i1 true, i64 %34, i64 0
  %36 = sub i64 %35, 1
  %37 = icmp ult i64 %36, 65535
  %38 = trunc i64 %35 to i32
  %39 = shl i32 %38, 16
  %40 = select i1 true, i32 %39, i32 0
  %41 = or i32 %40, %25
  %42 = select i1 %37, i32 %41, i32 %6
  %43 = ptrtoint ptr addrspace(3) %30 to i64
  %44 = call ptr @irsift_access(i64 %43, i32 4, i32 4, i32 2, i32 1, i32 1, i32 %42, i32 0, i64 6144)
  store i32 6144, ptr %44, align 4
  %45 = call ptr @irsift_access(i64 ptrtoint (ptr inttoptr (i64 422212465065988 to ptr) to i64), i32 4, i32 4, i32 2, i32 3, i32 2, i32 0, i32 0, i64 1)
  store i32 1, ptr %45, align 4
  ret void
}
