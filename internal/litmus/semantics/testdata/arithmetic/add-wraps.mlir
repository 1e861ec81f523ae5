// Without a flag, a sum wraps.
// Outcomes: (-128)
func.func @main() -> i8 {
  %b1 = arith.constant 1 : i8
  %b127 = arith.constant 127 : i8
  %r = arith.addi %b127, %b1 : i8
  return %r : i8
}
