// Even a product with zero is poison.
// Undefined: main returns
func.func @main() -> i32 {
  %w0 = arith.constant 0 : i32
  %p = ub.poison : i32
  %r = arith.muli %p, %w0 : i32
  return %r : i32
}
