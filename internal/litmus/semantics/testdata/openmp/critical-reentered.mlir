// A critical is not recursive.
// Deadlock: waits for ever for a lock
llvm.func @enter() {
  omp.critical {
    omp.terminator
  }
  llvm.return
}
func.func @main() -> i32 {
  %w0 = arith.constant 0 : i32
  omp.critical {
    llvm.call @enter() : () -> ()
    omp.terminator
  }
  return %w0 : i32
}
