// Poison may be stored, and is still poison when it is loaded.
// Undefined: main returns
func.func @main() -> i32 {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %x = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %x : i32, !llvm.ptr
  %p = llvm.mlir.poison : i32
  llvm.store %p, %x : i32, !llvm.ptr
  %x_end = llvm.load %x : !llvm.ptr -> i32
  return %x_end : i32
}
