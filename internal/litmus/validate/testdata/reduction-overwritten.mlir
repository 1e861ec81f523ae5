// Each iteration sets its thread's copy to 1, so the sum is how many threads had one.
// Outcomes: (1) (2)
omp.declare_reduction @add : i64 init {
^bb0(%unused: i64):
  %neutral = arith.constant 0 : i64
  omp.yield(%neutral : i64)
} combiner {
^bb0(%a: i64, %b: i64):
  %both = arith.addi %a, %b : i64
  omp.yield(%both : i64)
}
func.func @main() -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c2 = arith.constant 2 : i64
  %busy = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  llvm.store %c0, %busy : i64, !llvm.ptr
  omp.parallel {
    omp.wsloop reduction(@add %busy -> %own : !llvm.ptr) {
      omp.loop_nest (%n) : i64 = (%c0) to (%c2) step (%c1) {
        llvm.store %c1, %own : i64, !llvm.ptr
        omp.yield
      }
    }
    omp.terminator
  }
  %busy_end = llvm.load %busy : !llvm.ptr -> i64
  return %busy_end : i64
}
