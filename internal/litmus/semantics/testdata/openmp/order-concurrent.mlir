// order(concurrent) leaves the iterations to the schedule.
// Outcomes: (6)
func.func @main() -> i32 {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %w2 = arith.constant 2 : i32
  %w3 = arith.constant 3 : i32
  %x = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %x : i32, !llvm.ptr
  omp.parallel num_threads(%w2 : i32) {
    omp.wsloop order(concurrent) {
      omp.loop_nest (%i) : i32 = (%w1) to (%w3) inclusive step (%w1) {
        %old = llvm.atomicrmw add %x, %i monotonic : !llvm.ptr, i32
        omp.yield
      }
    }
    omp.terminator
  }
  %x_end = llvm.load %x : !llvm.ptr -> i32
  return %x_end : i32
}
