// An inclusive loop runs its upper bound too: 1 + 3 + 5.
// Outcomes: (9)
func.func @main() -> i32 {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %w2 = arith.constant 2 : i32
  %w5 = arith.constant 5 : i32
  %sum = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %sum : i32, !llvm.ptr
  omp.parallel {
    omp.wsloop {
      omp.loop_nest (%i) : i32 = (%w1) to (%w5) inclusive step (%w2) {
        %sum_old = llvm.atomicrmw add %sum, %i monotonic : !llvm.ptr, i32
        omp.yield
      }
    }
    omp.terminator
  }
  %sum_end = llvm.load %sum : !llvm.ptr -> i32
  return %sum_end : i32
}
