; kernel unset
; parameter p at offset 0: int * (pointer of 8)
; parameter condition at offset 16: bool (bool of 1)
; site 1: maybe, at [k.cu:3], edge 0
; site 2: pair, at [k.cu:4], edge 0
; site 3: write, 4 bytes, at [k.cu:1], edge 2
; site 4: write, 4 bytes, at [k.cu:1], edge 3
; site 5: write, 8 bytes, at [k.cu:1], edge 3
; line k.cu:2: edges [0]
; line k.cu:3: edges [0]
; line k.cu:4: edges [0]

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
@irsift_unset_count = constant i32 2
@irsift_pointer_count = constant i32 0
@irsift_pointers = constant [0 x { i32, i32 }] zeroinitializer
@irsift_site_pointers = constant [0 x i32] zeroinitializer
@irsift_edge_count = constant i32 4
@irsift_feature_count = constant i32 7
@irsift_comparison_count = constant i32 0
@irsift_variable_count = constant i32 0

; Function Attrs: alwaysinline null_pointer_is_valid
define void @irsift_thread(ptr %0) #0 {
  call void @irsift_edge(i32 0)
  %2 = getelementptr i8, ptr %0, i32 0
  %3 = load ptr, ptr %2, align 8
  %4 = getelementptr i8, ptr %0, i32 16
  %5 = load i1, ptr %4, align 1
  %6 = trunc i64 0 to i32
  %7 = call i64 @irsift_unset(i32 1)
  %8 = trunc i64 %7 to i32
  %9 = call i64 @irsift_unset(i32 2)
  %10 = trunc i64 %9 to i8
  %pair.i.sroa.0.0.insert.ext = zext i8 %10 to i64
  %pair.i.sroa.0.0.insert.insert = or i64 0, %pair.i.sroa.0.0.insert.ext
  %pair.i.sroa.0.4.zext = zext i8 %10 to i32
  %pair.i.sroa.0.4.isplat = mul i32 %pair.i.sroa.0.4.zext, 16843009
  %pair.i.sroa.0.4.insert.ext = zext i32 %pair.i.sroa.0.4.isplat to i64
  %11 = shl i64 %pair.i.sroa.0.4.insert.ext, 32
  %12 = select i1 true, i64 %11, i64 0
  %pair.i.sroa.0.4.insert.insert = or i64 %pair.i.sroa.0.0.insert.insert, %12
  br i1 %5, label %then.i, label %.unset.exit_crit_edge

.unset.exit_crit_edge:                            ; preds = %1
  call void @irsift_edge(i32 1)
  br label %unset.exit

then.i:                                           ; preds = %1
  call void @irsift_edge(i32 2)
  %13 = ptrtoint ptr %3 to i64
  %14 = call ptr @irsift_access(i64 %13, i32 4, i32 4, i32 2, i32 3, i32 4, i32 0, i32 0, i64 1)
  store i32 1, ptr %14, align 4
  br label %unset.exit

unset.exit:                                       ; preds = %.unset.exit_crit_edge, %then.i
  %maybe.0.i = phi i32 [ 1, %then.i ], [ %8, %.unset.exit_crit_edge ]
  call void @irsift_edge(i32 3)
  %15 = zext i32 %maybe.0.i to i64
  %16 = ptrtoint ptr %3 to i64
  %17 = call ptr @irsift_access(i64 %16, i32 4, i32 4, i32 2, i32 4, i32 5, i32 0, i32 0, i64 %15)
  store i32 %maybe.0.i, ptr %17, align 4
  %18 = ptrtoint ptr %3 to i64
  %19 = call ptr @irsift_access(i64 %18, i32 8, i32 4, i32 2, i32 5, i32 6, i32 0, i32 0, i64 %pair.i.sroa.0.4.insert.insert)
  store i64 %pair.i.sroa.0.4.insert.insert, ptr %19, align 4
  ret void
}
