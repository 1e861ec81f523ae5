// A narrow load gives the low bytes of a wider store.
// Outcomes: (1)
func.func @main() -> i8 {
  %w1 = arith.constant 1 : i32
  %x = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w1, %x : i32, !llvm.ptr
  %r = llvm.load %x : !llvm.ptr -> i8
  return %r : i8
}
