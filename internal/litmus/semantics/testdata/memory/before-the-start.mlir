// An access before an allocation is out of bounds.
// Undefined: at byte -4 is outside
func.func @main() -> i32 {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %w7 = arith.constant 7 : i32
  %x = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %x : i32, !llvm.ptr
  %before = llvm.getelementptr %x[-1] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.store %w7, %before : i32, !llvm.ptr
  %x_end = llvm.load %x : !llvm.ptr -> i32
  return %x_end : i32
}
