// In a team of two, the master writes, both add that after a barrier, and either runs the single.
// Outcomes: (10, 0, 2) (10, 1, 2)
func.func private @omp_get_thread_num() -> i32
func.func private @omp_get_num_threads() -> i32
func.func @main() -> (i64, i64, i64) {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c5 = arith.constant 5 : i64
  %w2 = arith.constant 2 : i32
  %x = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  %sum = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  llvm.store %c0, %sum : i64, !llvm.ptr
  %who = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  %size = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  omp.parallel num_threads(%w2 : i32) {
    omp.master {
      llvm.store %c5, %x : i64, !llvm.ptr
      omp.terminator
    }
    omp.barrier
    %seen = llvm.load %x : !llvm.ptr -> i64
    omp.atomic.update %sum : !llvm.ptr {
    ^bb0(%old: i64):
      %new = arith.addi %old, %seen : i64
      omp.yield(%new : i64)
    }
    omp.single {
      %own = func.call @omp_get_thread_num() : () -> i32
      %all = func.call @omp_get_num_threads() : () -> i32
      %own64 = arith.extsi %own : i32 to i64
      %all64 = arith.extsi %all : i32 to i64
      llvm.store %own64, %who : i64, !llvm.ptr
      llvm.store %all64, %size : i64, !llvm.ptr
      omp.terminator
    }
    omp.terminator
  }
  %sum_end = llvm.load %sum : !llvm.ptr -> i64
  %who_end = llvm.load %who : !llvm.ptr -> i64
  %size_end = llvm.load %size : !llvm.ptr -> i64
  return %sum_end, %who_end, %size_end : i64, i64, i64
}
