// A select is poisoned by its condition, even between equal arms.
// Undefined: main returns
func.func @main() -> i32 {
  %w1 = arith.constant 1 : i32
  %p = llvm.mlir.poison : i1
  %r = llvm.select %p, %w1, %w1 : i1, i32
  return %r : i32
}
