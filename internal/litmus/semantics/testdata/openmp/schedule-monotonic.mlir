// Under a monotonic schedule, a thread runs its iterations in order.
// Outcomes: (123)
func.func @main() -> i32 {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %w4 = arith.constant 4 : i32
  %w10 = arith.constant 10 : i32
  %log = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %log : i32, !llvm.ptr
  omp.wsloop schedule(dynamic, monotonic) {
    omp.loop_nest (%i) : i32 = (%w1) to (%w4) step (%w1) {
      %old = llvm.load %log : !llvm.ptr -> i32
      %shifted = arith.muli %old, %w10 : i32
      %new = arith.addi %shifted, %i : i32
      llvm.store %new, %log : i32, !llvm.ptr
      omp.yield
    }
  }
  %log_end = llvm.load %log : !llvm.ptr -> i32
  return %log_end : i32
}
