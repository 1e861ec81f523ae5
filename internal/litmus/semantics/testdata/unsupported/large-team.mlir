// The size of a team is limited.
// Unsupported: more than 200 threads
func.func @main() -> i32 {
  %w0 = arith.constant 0 : i32
  %w201 = arith.constant 201 : i32
  omp.parallel num_threads(%w201 : i32) {
    omp.terminator
  }
  return %w0 : i32
}
