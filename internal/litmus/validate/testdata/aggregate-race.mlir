// An atomic on an aggregate does race with a plain access.
// No verdict: data race
!pair = !llvm.struct<(i64, i64)>
func.func @main() -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c2 = arith.constant 2 : i64
  %x = llvm.alloca %c2 x i64 : (i64) -> !llvm.ptr
  llvm.store %c0, %x : i64, !llvm.ptr
  %zeros = llvm.mlir.zero : !pair
  omp.parallel {
    omp.master {
      omp.atomic.write %x = %zeros : !llvm.ptr, !pair
      omp.terminator
    }
    %seen = llvm.load %x : !llvm.ptr -> i64
    omp.terminator
  }
  %result = llvm.load %x : !llvm.ptr -> i64
  return %result : i64
}
