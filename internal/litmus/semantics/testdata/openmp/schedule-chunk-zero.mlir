// A chunk size must be positive.
// Undefined: chunk size is not positive
func.func @main() -> i32 {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %w2 = arith.constant 2 : i32
  omp.wsloop schedule(dynamic = %w0 : i32) {
    omp.loop_nest (%i) : i32 = (%w0) to (%w2) step (%w1) {
      omp.yield
    }
  }
  return %w0 : i32
}
