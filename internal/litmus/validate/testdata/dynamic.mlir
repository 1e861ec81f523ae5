// A dynamic schedule need not be monotonic, so two threads may even run four iterations backwards.
// Outcomes: (0) (1)
func.func @main() -> i1 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c5 = arith.constant 5 : i64
  %c10 = arith.constant 10 : i64
  %c4321 = arith.constant 4321 : i64
  %w2 = arith.constant 2 : i32
  %log = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  llvm.store %c0, %log : i64, !llvm.ptr
  omp.parallel num_threads(%w2 : i32) {
    omp.wsloop schedule(dynamic) {
      omp.loop_nest (%n) : i64 = (%c1) to (%c5) step (%c1) {
        omp.atomic.update %log : !llvm.ptr {
        ^bb0(%old: i64):
          %shifted = arith.muli %old, %c10 : i64
          %new = arith.addi %shifted, %n : i64
          omp.yield(%new : i64)
        }
        omp.yield
      }
    }
    omp.terminator
  }
  %order = llvm.load %log : !llvm.ptr -> i64
  %backwards = arith.cmpi eq, %order, %c4321 : i64
  return %backwards : i1
}
