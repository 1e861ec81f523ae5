// All the regions of one run have the same default size.
// Outcomes: (1, 1) (2, 2) (3, 3)
func.func @main() -> (i32, i32) {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %first = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %first : i32, !llvm.ptr
  %second = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %second : i32, !llvm.ptr
  omp.parallel {
    %first_old = llvm.atomicrmw add %first, %w1 monotonic : !llvm.ptr, i32
    omp.terminator
  }
  omp.parallel {
    %second_old = llvm.atomicrmw add %second, %w1 monotonic : !llvm.ptr, i32
    omp.terminator
  }
  %first_end = llvm.load %first : !llvm.ptr -> i32
  %second_end = llvm.load %second : !llvm.ptr -> i32
  return %first_end, %second_end : i32, i32
}
