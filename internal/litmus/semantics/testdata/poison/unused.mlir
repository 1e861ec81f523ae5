// Poison does no harm until it is used.
// Outcomes: (1)
func.func @main() -> i32 {
  %w1 = arith.constant 1 : i32
  %p = llvm.mlir.poison : i32
  %unused = llvm.add %p, %w1 : i32
  return %w1 : i32
}
