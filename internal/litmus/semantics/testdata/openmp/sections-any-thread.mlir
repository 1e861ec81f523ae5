// Any thread may run any section.
// Outcomes: (0, 0) (0, 1) (1, 0) (1, 1)
llvm.func @omp_get_thread_num() -> i32
func.func @main() -> (i32, i32) {
  %wm1 = arith.constant -1 : i32
  %w1 = arith.constant 1 : i32
  %w2 = arith.constant 2 : i32
  %first = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %wm1, %first : i32, !llvm.ptr
  %second = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %wm1, %second : i32, !llvm.ptr
  omp.parallel num_threads(%w2 : i32) {
    %number = llvm.call @omp_get_thread_num() : () -> i32
    omp.sections {
      omp.section {
        llvm.store %number, %first : i32, !llvm.ptr
        omp.terminator
      }
      omp.section {
        llvm.store %number, %second : i32, !llvm.ptr
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  %first_end = llvm.load %first : !llvm.ptr -> i32
  %second_end = llvm.load %second : !llvm.ptr -> i32
  return %first_end, %second_end : i32, i32
}
