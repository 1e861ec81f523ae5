// Static loops of different lengths need not give a thread the same iterations.
// No verdict: data race
func.func @main() -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c2 = arith.constant 2 : i64
  %x = llvm.alloca %c2 x i64 : (i64) -> !llvm.ptr
  llvm.store %c0, %x : i64, !llvm.ptr
  omp.parallel {
    omp.wsloop nowait schedule(static) {
      omp.loop_nest (%i) : i64 = (%c0) to (%c2) step (%c1) {
        %cell = llvm.getelementptr %x[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i64
        llvm.store %c1, %cell : i64, !llvm.ptr
        omp.yield
      }
    }
    omp.wsloop schedule(static) {
      omp.loop_nest (%i) : i64 = (%c0) to (%c1) step (%c1) {
        %cell = llvm.getelementptr %x[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i64
        llvm.store %c2, %cell : i64, !llvm.ptr
        omp.yield
      }
    }
    omp.terminator
  }
  %result = llvm.load %x : !llvm.ptr -> i64
  return %result : i64
}
