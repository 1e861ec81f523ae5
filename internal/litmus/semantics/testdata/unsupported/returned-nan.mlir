// A NaN cannot be an outcome.
// Unsupported: main returns a NaN
func.func @main() -> f32 {
  %zero = arith.constant 0.0 : f32
  %r = arith.divf %zero, %zero : f32
  return %r : f32
}
