// A weak compare-and-swap may fail although the values are equal.
// Outcomes: (1) (2)
func.func @main() -> i32 {
  %w1 = arith.constant 1 : i32
  %w2 = arith.constant 2 : i32
  %x = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w1, %x : i32, !llvm.ptr
  %pair = llvm.cmpxchg weak %x, %w1, %w2 monotonic monotonic : !llvm.ptr, i32
  %x_end = llvm.load %x : !llvm.ptr -> i32
  return %x_end : i32
}
