// -7 / 2 rounded down and up, 7 / 2 rounded up, and 8 / 2, which needs no rounding.
// Outcomes: (-4, -3, 4, 4, 4)
func.func @main() -> (i32, i32, i32, i32, i32) {
  %wm7 = arith.constant -7 : i32
  %w2 = arith.constant 2 : i32
  %w7 = arith.constant 7 : i32
  %w8 = arith.constant 8 : i32
  %down = arith.floordivsi %wm7, %w2 : i32
  %up = arith.ceildivsi %wm7, %w2 : i32
  %positive = arith.ceildivsi %w7, %w2 : i32
  %unsigned = arith.ceildivui %w7, %w2 : i32
  %whole = arith.ceildivsi %w8, %w2 : i32
  return %down, %up, %positive, %unsigned, %whole : i32, i32, i32, i32, i32
}
