// The first chunk of a guided schedule has at least the size that is asked for.
// Outcomes: (1)
func.func @main() -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c2 = arith.constant 2 : i64
  %x = llvm.alloca %c2 x i64 : (i64) -> !llvm.ptr
  llvm.store %c0, %x : i64, !llvm.ptr
  omp.parallel {
    omp.wsloop schedule(guided = %c2 : i64) {
      omp.loop_nest (%i) : i64 = (%c0) to (%c2) step (%c1) {
        llvm.store %i, %x : i64, !llvm.ptr
        omp.yield
      }
    }
    omp.terminator
  }
  %result = llvm.load %x : !llvm.ptr -> i64
  return %result : i64
}
