// With collapse, the iterations of an inner loop are shared out too.
// No verdict: data race
func.func @main() -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c2 = arith.constant 2 : i64
  %x = llvm.alloca %c2 x i64 : (i64) -> !llvm.ptr
  llvm.store %c0, %x : i64, !llvm.ptr
  omp.parallel {
    omp.wsloop {
      omp.loop_nest (%i, %j) : i64 = (%c0, %c0) to (%c2, %c2) step (%c1, %c1) collapse(2) {
        %cell = llvm.getelementptr %x[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i64
        llvm.store %j, %cell : i64, !llvm.ptr
        omp.yield
      }
    }
    omp.terminator
  }
  %result = llvm.load %x : !llvm.ptr -> i64
  return %result : i64
}
