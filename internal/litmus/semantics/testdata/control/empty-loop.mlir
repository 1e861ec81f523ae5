// A loop without iterations gives its initial values.
// Outcomes: (7)
func.func @main() -> i32 {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %w3 = arith.constant 3 : i32
  %w7 = arith.constant 7 : i32
  %r = scf.for %i = %w3 to %w3 step %w1 iter_args(%sum = %w7) -> i32 : i32 {
    scf.yield %w0 : i32
  }
  return %r : i32
}
