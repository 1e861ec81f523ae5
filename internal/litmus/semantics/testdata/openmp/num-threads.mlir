// The threads of a team of four are numbered from 0 to 3, and each knows the size.
// Outcomes: (6, 16)
llvm.func @omp_get_thread_num() -> i32
llvm.func @omp_get_num_threads() -> i32
func.func @main() -> (i32, i32) {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %w4 = arith.constant 4 : i32
  %numbers = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %numbers : i32, !llvm.ptr
  %sizes = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %sizes : i32, !llvm.ptr
  omp.parallel num_threads(%w4 : i32) {
    %number = llvm.call @omp_get_thread_num() : () -> i32
    %size = llvm.call @omp_get_num_threads() : () -> i32
    %numbers_old = llvm.atomicrmw add %numbers, %number monotonic : !llvm.ptr, i32
    %sizes_old = llvm.atomicrmw add %sizes, %size monotonic : !llvm.ptr, i32
    omp.terminator
  }
  %numbers_end = llvm.load %numbers : !llvm.ptr -> i32
  %sizes_end = llvm.load %sizes : !llvm.ptr -> i32
  return %numbers_end, %sizes_end : i32, i32
}
