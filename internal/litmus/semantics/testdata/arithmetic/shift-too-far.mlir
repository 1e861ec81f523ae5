// A shift by the width is poison.
// Undefined: poison
func.func @main() -> i8 {
  %b1 = arith.constant 1 : i8
  %b8 = arith.constant 8 : i8
  %r = arith.shrui %b1, %b8 : i8
  return %r : i8
}
