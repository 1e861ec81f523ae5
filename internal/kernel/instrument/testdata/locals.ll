; A local stays in memory, behind a tagged pointer, only if an access to it may be out of bounds.
; So %scalar goes, while %indexed and %overrun stay. A struct that is passed by value is a local too.

define ptx_kernel void @locals(ptr byval([2 x i32]) %pair, i64 %i) {
  %scalar = alloca i32, align 4
  %indexed = alloca [4 x i32], align 4
  %overrun = alloca [2 x i32], align 4
  call void @llvm.lifetime.start.p0(ptr %indexed)
  %member = getelementptr inbounds i32, ptr %pair, i64 %i
  %first = load i32, ptr %member, align 4
  store i32 %first, ptr %scalar, align 4
  %x = load i32, ptr %scalar, align 4
  %element = getelementptr inbounds [4 x i32], ptr %indexed, i64 0, i64 %i
  store i32 %x, ptr %element, align 4
  %beyond = getelementptr inbounds [2 x i32], ptr %overrun, i64 0, i64 2
  store i32 %x, ptr %beyond, align 4
  ret void
}
