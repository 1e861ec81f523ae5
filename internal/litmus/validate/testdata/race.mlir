// Two sections add to a plain counter.
// No verdict: a data race
func.func @main() -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %x = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  llvm.store %c0, %x : i64, !llvm.ptr
  omp.parallel {
    omp.sections {
      omp.section {
        %x_old = llvm.load %x : !llvm.ptr -> i64
        %x_new = arith.addi %x_old, %c1 : i64
        llvm.store %x_new, %x : i64, !llvm.ptr
        omp.terminator
      }
      omp.section {
        %x_old = llvm.load %x : !llvm.ptr -> i64
        %x_new = arith.addi %x_old, %c1 : i64
        llvm.store %x_new, %x : i64, !llvm.ptr
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  %x_end = llvm.load %x : !llvm.ptr -> i64
  return %x_end : i64
}
