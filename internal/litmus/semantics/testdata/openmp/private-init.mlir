// A privatiser's init region gives each copy its first value.
// Outcomes: (7, 10)
omp.private {type = private} @five : i32 init {
^bb0(%original: !llvm.ptr, %own: !llvm.ptr):
  %five = arith.constant 5 : i32
  llvm.store %five, %own : i32, !llvm.ptr
  omp.yield(%own : !llvm.ptr)
}
func.func @main() -> (i32, i32) {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %w2 = arith.constant 2 : i32
  %w7 = arith.constant 7 : i32
  %x = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w7, %x : i32, !llvm.ptr
  %sum = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %sum : i32, !llvm.ptr
  omp.parallel num_threads(%w2 : i32) private(@five %x -> %own : !llvm.ptr) {
    %value = llvm.load %own : !llvm.ptr -> i32
    %sum_old = llvm.atomicrmw add %sum, %value monotonic : !llvm.ptr, i32
    omp.terminator
  }
  %x_end = llvm.load %x : !llvm.ptr -> i32
  %sum_end = llvm.load %sum : !llvm.ptr -> i32
  return %x_end, %sum_end : i32, i32
}
