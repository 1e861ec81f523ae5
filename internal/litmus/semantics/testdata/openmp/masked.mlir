// Only the thread that the filter names runs a masked region.
// Outcomes: (1)
llvm.func @omp_get_thread_num() -> i32
func.func @main() -> i32 {
  %wm1 = arith.constant -1 : i32
  %w1 = arith.constant 1 : i32
  %w2 = arith.constant 2 : i32
  %who = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %wm1, %who : i32, !llvm.ptr
  omp.parallel num_threads(%w2 : i32) {
    omp.masked filter(%w1 : i32) {
      %number = llvm.call @omp_get_thread_num() : () -> i32
      llvm.store %number, %who : i32, !llvm.ptr
      omp.terminator
    }
    omp.terminator
  }
  %who_end = llvm.load %who : !llvm.ptr -> i32
  return %who_end : i32
}
