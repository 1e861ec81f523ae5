// One thread overwrites the original while another may still be copying it.
// No verdict: data race
omp.private {type = firstprivate} @copied : i64 copy {
^bb0(%original: !llvm.ptr, %own: !llvm.ptr):
  %value = llvm.load %original : !llvm.ptr -> i64
  llvm.store %value, %own : i64, !llvm.ptr
  omp.yield(%own : !llvm.ptr)
}
func.func @main() -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c2 = arith.constant 2 : i64
  %x = llvm.alloca %c2 x i64 : (i64) -> !llvm.ptr
  llvm.store %c0, %x : i64, !llvm.ptr
  omp.parallel {
    omp.wsloop private(@copied %x -> %own : !llvm.ptr) {
      omp.loop_nest (%i) : i64 = (%c0) to (%c1) step (%c1) {
        llvm.store %c2, %x : i64, !llvm.ptr
        omp.yield
      }
    }
    omp.terminator
  }
  %result = llvm.load %x : !llvm.ptr -> i64
  return %result : i64
}
