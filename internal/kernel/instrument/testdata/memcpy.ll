; memcpy and memset are checked as ranges, the read before the write.

define ptx_kernel void @copy(ptr %in, ptr %out, i64 %n) {
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %out, ptr align 4 %in, i64 %n, i1 false)
  call void @llvm.memset.p0.i64(ptr align 8 %out, i8 0, i64 24, i1 false)
  call void @llvm.memset.p0.i64(ptr align 8 %out, i8 -1, i64 24, i1 false)
  ret void
}
