// Threads count themselves. A false condition overrules num_threads.
// Outcomes: (1, 3)
func.func @main() -> (i64, i64) {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %w2 = arith.constant 2 : i32
  %w3 = arith.constant 3 : i32
  %no = arith.constant false
  %yes = arith.constant true
  %a = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  llvm.store %c0, %a : i64, !llvm.ptr
  %b = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  llvm.store %c0, %b : i64, !llvm.ptr
  omp.parallel if(%no) num_threads(%w2 : i32) {
    omp.atomic.update %a : !llvm.ptr {
    ^bb0(%old: i64):
      %new = arith.addi %old, %c1 : i64
      omp.yield(%new : i64)
    }
    omp.terminator
  }
  omp.parallel if(%yes) num_threads(%w3 : i32) {
    omp.atomic.update %b : !llvm.ptr {
    ^bb0(%old: i64):
      %new = arith.addi %old, %c1 : i64
      omp.yield(%new : i64)
    }
    omp.terminator
  }
  %a_end = llvm.load %a : !llvm.ptr -> i64
  %b_end = llvm.load %b : !llvm.ptr -> i64
  return %a_end, %b_end : i64, i64
}
