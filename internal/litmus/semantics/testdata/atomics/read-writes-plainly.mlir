// omp.atomic.read is atomic only in what it reads, and not where it puts that.
// Race: plain write
func.func @main() -> i32 {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %w2 = arith.constant 2 : i32
  %x = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %x : i32, !llvm.ptr
  %into = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %into : i32, !llvm.ptr
  omp.parallel num_threads(%w2 : i32) {
    omp.atomic.read %into = %x : !llvm.ptr, !llvm.ptr, i32
    omp.terminator
  }
  %into_end = llvm.load %into : !llvm.ptr -> i32
  return %into_end : i32
}
