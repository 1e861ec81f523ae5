// An assertion that fails is undefined.
// Undefined: an assertion fails
func.func @main() -> i32 {
  %w0 = arith.constant 0 : i32
  %false = arith.constant false
  cf.assert %false, "never"
  return %w0 : i32
}
