// A branch on poison is undefined.
// Undefined: a branch depends on
func.func @main() -> i32 {
  %w0 = arith.constant 0 : i32
  %p = llvm.mlir.poison : i1
  scf.if %p {
  }
  return %w0 : i32
}
