// Two threads add up copies of their own, 7 + 1 and 3, and leave the originals alone.
// Outcomes: (7, 9, 22)
omp.private {type = private} @fresh : i64
omp.private {type = firstprivate} @copied : i64 copy {
^bb0(%from: !llvm.ptr, %to: !llvm.ptr):
  %value = llvm.load %from : !llvm.ptr -> i64
  llvm.store %value, %to : i64, !llvm.ptr
  omp.yield(%to : !llvm.ptr)
}
func.func @main() -> (i64, i64, i64) {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c3 = arith.constant 3 : i64
  %c7 = arith.constant 7 : i64
  %c9 = arith.constant 9 : i64
  %w2 = arith.constant 2 : i32
  %x = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  llvm.store %c7, %x : i64, !llvm.ptr
  %y = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  llvm.store %c9, %y : i64, !llvm.ptr
  %sum = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  llvm.store %c0, %sum : i64, !llvm.ptr
  omp.parallel num_threads(%w2 : i32) private(@copied %x -> %own_x, @fresh %y -> %own_y : !llvm.ptr, !llvm.ptr) {
    %own_x_old = llvm.load %own_x : !llvm.ptr -> i64
    %own_x_new = arith.addi %own_x_old, %c1 : i64
    llvm.store %own_x_new, %own_x : i64, !llvm.ptr
    llvm.store %c3, %own_y : i64, !llvm.ptr
    %a = llvm.load %own_x : !llvm.ptr -> i64
    %b = llvm.load %own_y : !llvm.ptr -> i64
    %both = arith.addi %a, %b : i64
    omp.atomic.update %sum : !llvm.ptr {
    ^bb0(%old: i64):
      %new = arith.addi %old, %both : i64
      omp.yield(%new : i64)
    }
    omp.terminator
  }
  %x_end = llvm.load %x : !llvm.ptr -> i64
  %y_end = llvm.load %y : !llvm.ptr -> i64
  %sum_end = llvm.load %sum : !llvm.ptr -> i64
  return %x_end, %y_end, %sum_end : i64, i64, i64
}
