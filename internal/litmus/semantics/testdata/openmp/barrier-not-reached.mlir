// A barrier waits for the whole team.
// Deadlock: waits for ever at a barrier
llvm.func @omp_get_thread_num() -> i32
func.func @main() -> i32 {
  %w0 = arith.constant 0 : i32
  %w2 = arith.constant 2 : i32
  omp.parallel num_threads(%w2 : i32) {
    %number = llvm.call @omp_get_thread_num() : () -> i32
    %is_first = arith.cmpi eq, %number, %w0 : i32
    scf.if %is_first {
      omp.barrier
    }
    omp.terminator
  }
  return %w0 : i32
}
