// Each of two threads starts a team of two, which it may not get.
// Outcomes: (2) (3) (4)
func.func @main() -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %w2 = arith.constant 2 : i32
  %count = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  llvm.store %c0, %count : i64, !llvm.ptr
  omp.parallel num_threads(%w2 : i32) {
    omp.parallel num_threads(%w2 : i32) {
      omp.atomic.update %count : !llvm.ptr {
      ^bb0(%old: i64):
        %new = arith.addi %old, %c1 : i64
        omp.yield(%new : i64)
      }
      omp.terminator
    }
    omp.terminator
  }
  %count_end = llvm.load %count : !llvm.ptr -> i64
  return %count_end : i64
}
