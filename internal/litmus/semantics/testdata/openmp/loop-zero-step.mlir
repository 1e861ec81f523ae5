// A step of zero is undefined.
// Undefined: a loop has a step of zero
func.func @main() -> i32 {
  %w0 = arith.constant 0 : i32
  %w2 = arith.constant 2 : i32
  omp.wsloop {
    omp.loop_nest (%i) : i32 = (%w0) to (%w2) step (%w0) {
      omp.yield
    }
  }
  return %w0 : i32
}
