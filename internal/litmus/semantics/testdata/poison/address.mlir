// An access through poison is undefined.
// Undefined: an address is uninitialised, freed or poison
func.func @main() -> i32 {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %p = llvm.mlir.poison : !llvm.ptr
  llvm.store %w1, %p : i32, !llvm.ptr
  return %w0 : i32
}
