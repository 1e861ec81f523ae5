// A select is not poisoned by the arm that it does not take.
// Outcomes: (1, 2)
func.func @main() -> (i32, i32) {
  %w1 = arith.constant 1 : i32
  %w2 = arith.constant 2 : i32
  %true = arith.constant true
  %false = arith.constant false
  %p = llvm.mlir.poison : i32
  %r = llvm.select %true, %w1, %p : i1, i32
  %s = llvm.select %false, %p, %w2 : i1, i32
  return %r, %s : i32, i32
}
