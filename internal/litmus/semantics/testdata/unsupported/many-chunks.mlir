// The pieces of work that a team shares out are limited.
// Unsupported: more than 64 iterations or chunks
func.func @main() -> i32 {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %w65 = arith.constant 65 : i32
  omp.wsloop schedule(dynamic) {
    omp.loop_nest (%i) : i32 = (%w0) to (%w65) step (%w1) {
      omp.yield
    }
  }
  return %w0 : i32
}
