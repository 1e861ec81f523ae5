// With nowait, the team does not wait for a single region.
// Race: plain write
func.func @main() -> i32 {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %w2 = arith.constant 2 : i32
  %x = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %x : i32, !llvm.ptr
  %sum = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %sum : i32, !llvm.ptr
  omp.parallel num_threads(%w2 : i32) {
    omp.single nowait {
      llvm.store %w1, %x : i32, !llvm.ptr
      omp.terminator
    }
    %seen = llvm.load %x : !llvm.ptr -> i32
    %sum_old = llvm.atomicrmw add %sum, %seen monotonic : !llvm.ptr, i32
    omp.terminator
  }
  %sum_end = llvm.load %sum : !llvm.ptr -> i32
  return %sum_end : i32
}
