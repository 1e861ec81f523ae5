// No team has more threads than thread_limit.
// Outcomes: (1) (2)
func.func @main() -> i32 {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %w2 = arith.constant 2 : i32
  %w3 = arith.constant 3 : i32
  %x = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %x : i32, !llvm.ptr
  omp.teams num_teams(to %w1 : i32) thread_limit(%w2 : i32) {
    omp.parallel num_threads(%w3 : i32) {
      %old = llvm.atomicrmw add %x, %w1 monotonic : !llvm.ptr, i32
      omp.terminator
    }
    omp.terminator
  }
  %x_end = llvm.load %x : !llvm.ptr -> i32
  return %x_end : i32
}
