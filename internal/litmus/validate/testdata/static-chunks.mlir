// Chunks of two go round a team of two, so thread 1 has 2, 3 and 6.
// Outcomes: (236)
func.func private @omp_get_thread_num() -> i32
func.func @main() -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c2 = arith.constant 2 : i64
  %c7 = arith.constant 7 : i64
  %c10 = arith.constant 10 : i64
  %w1 = arith.constant 1 : i32
  %w2 = arith.constant 2 : i32
  %log = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  llvm.store %c0, %log : i64, !llvm.ptr
  omp.parallel num_threads(%w2 : i32) {
    omp.wsloop schedule(static = %c2 : i64) {
      omp.loop_nest (%n) : i64 = (%c0) to (%c7) step (%c1) {
        %own = func.call @omp_get_thread_num() : () -> i32
        %second = arith.cmpi eq, %own, %w1 : i32
        scf.if %second {
          omp.atomic.update %log : !llvm.ptr {
          ^bb0(%old: i64):
            %shifted = arith.muli %old, %c10 : i64
            %new = arith.addi %shifted, %n : i64
            omp.yield(%new : i64)
          }
        }
        omp.yield
      }
    }
    omp.terminator
  }
  %log_end = llvm.load %log : !llvm.ptr -> i64
  return %log_end : i64
}
