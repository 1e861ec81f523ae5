// A sum breaks its promise not to overflow.
// No verdict: poison
func.func @main() -> i32 {
  %w1 = arith.constant 1 : i32
  %w2147483647 = arith.constant 2147483647 : i32
  %sum = arith.addi %w2147483647, %w1 overflow<nsw> : i32
  return %sum : i32
}
