// The region of an atomic update may only compute.
// Unsupported: an atomic update's region has llvm.load in it
func.func @main() -> i32 {
  %w1 = arith.constant 1 : i32
  %x = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w1, %x : i32, !llvm.ptr
  %y = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w1, %y : i32, !llvm.ptr
  omp.atomic.update %x : !llvm.ptr {
  ^bb0(%old: i32):
    %new = llvm.load %y : !llvm.ptr -> i32
    omp.yield(%new : i32)
  }
  %x_end = llvm.load %x : !llvm.ptr -> i32
  return %x_end : i32
}
