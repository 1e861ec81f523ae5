// A task copies its firstprivate variable, and leaves the original alone.
// Outcomes: (7, 7)
omp.private {type = firstprivate} @copied : i32 copy {
^bb0(%from: !llvm.ptr, %to: !llvm.ptr):
  %value = llvm.load %from : !llvm.ptr -> i32
  llvm.store %value, %to : i32, !llvm.ptr
  omp.yield(%to : !llvm.ptr)
}
func.func @main() -> (i32, i32) {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %w7 = arith.constant 7 : i32
  %x = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w7, %x : i32, !llvm.ptr
  %seen = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %seen : i32, !llvm.ptr
  omp.task private(@copied %x -> %own : !llvm.ptr) {
    %value = llvm.load %own : !llvm.ptr -> i32
    llvm.store %value, %seen : i32, !llvm.ptr
    llvm.store %w0, %own : i32, !llvm.ptr
    omp.terminator
  }
  omp.taskwait
  %x_end = llvm.load %x : !llvm.ptr -> i32
  %seen_end = llvm.load %seen : !llvm.ptr -> i32
  return %x_end, %seen_end : i32, i32
}
