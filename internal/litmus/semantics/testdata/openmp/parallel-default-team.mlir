// A region that states no size is tried with one, two and three threads.
// Outcomes: (1) (2) (3)
func.func @main() -> i32 {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %count = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %count : i32, !llvm.ptr
  omp.parallel {
    %count_old = llvm.atomicrmw add %count, %w1 monotonic : !llvm.ptr, i32
    omp.terminator
  }
  %count_end = llvm.load %count : !llvm.ptr -> i32
  return %count_end : i32
}
