// Twelve updates can come in 12! orders.
// No verdict: budget
func.func @main() -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c12 = arith.constant 12 : i64
  %log = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  llvm.store %c0, %log : i64, !llvm.ptr
  omp.parallel {
    omp.wsloop {
      omp.loop_nest (%n) : i64 = (%c0) to (%c12) step (%c1) {
        omp.atomic.update %log : !llvm.ptr {
        ^bb0(%old: i64):
          %new = arith.addi %old, %n : i64
          omp.yield(%new : i64)
        }
        omp.yield
      }
    }
    omp.terminator
  }
  %log_end = llvm.load %log : !llvm.ptr -> i64
  return %log_end : i64
}
