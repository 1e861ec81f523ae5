// scf.parallel has no threads to number.
// Unsupported: scf.parallel does not say which thread runs what
llvm.func @omp_get_thread_num() -> i32
func.func @main() -> i32 {
  %i0 = arith.constant 0 : index
  %i1 = arith.constant 1 : index
  %i2 = arith.constant 2 : index
  %w0 = arith.constant 0 : i32
  scf.parallel (%i) = (%i0) to (%i2) step (%i1) {
    %number = llvm.call @omp_get_thread_num() : () -> i32
  }
  return %w0 : i32
}
