// No verdict: an atomic update reads a value that is uninitialised
func.func @main() -> i64 {
  %c1 = arith.constant 1 : i64
  %x = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  omp.atomic.update %x : !llvm.ptr {
  ^bb0(%old: i64):
    %new = arith.muli %old, %old : i64
    omp.yield(%new : i64)
  }
  return %c1 : i64
}
