// An update divides by zero, though nothing reads the result.
// No verdict: a division is by zero
func.func @main() -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %x = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  llvm.store %c1, %x : i64, !llvm.ptr
  omp.atomic.update %x : !llvm.ptr {
  ^bb0(%old: i64):
    %new = arith.divsi %old, %c0 : i64
    omp.yield(%new : i64)
  }
  return %c0 : i64
}
