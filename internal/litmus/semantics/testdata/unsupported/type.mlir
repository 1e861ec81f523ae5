// Floats are 32 or 64 bits wide.
// Unsupported: the type f16 is not supported
func.func @main() -> i32 {
  %w1 = arith.constant 1 : i32
  %r = arith.sitofp %w1 : i32 to f16
  return %w1 : i32
}
