// A division breaks its promise to leave no remainder.
// No verdict: poison
func.func @main() -> i64 {
  %c2 = arith.constant 2 : i64
  %c7 = arith.constant 7 : i64
  %half = llvm.sdiv exact %c7, %c2 : i64
  return %half : i64
}
