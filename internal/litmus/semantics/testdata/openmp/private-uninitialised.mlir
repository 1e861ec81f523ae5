// A private copy does not start with the original's value.
// Undefined: main returns a value that is uninitialised
omp.private {type = private} @fresh : i32
func.func @main() -> i32 {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %w7 = arith.constant 7 : i32
  %x = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w7, %x : i32, !llvm.ptr
  %seen = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %seen : i32, !llvm.ptr
  omp.parallel num_threads(%w1 : i32) private(@fresh %x -> %own : !llvm.ptr) {
    %value = llvm.load %own : !llvm.ptr -> i32
    llvm.store %value, %seen : i32, !llvm.ptr
    omp.terminator
  }
  %seen_end = llvm.load %seen : !llvm.ptr -> i32
  return %seen_end : i32
}
