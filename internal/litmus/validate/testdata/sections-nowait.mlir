// The barrier after the first sections orders x. The second have none, so the third may miss y.
// Outcomes: (1, 0) (1, 1)
func.func @main() -> (i64, i64) {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %x = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  llvm.store %c0, %x : i64, !llvm.ptr
  %y = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  llvm.store %c0, %y : i64, !llvm.ptr
  %a = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  %b = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  omp.parallel {
    omp.sections {
      omp.section {
        llvm.store %c1, %x : i64, !llvm.ptr
        omp.terminator
      }
      omp.terminator
    }
    omp.sections nowait {
      omp.section {
        omp.atomic.read %a = %x : !llvm.ptr, !llvm.ptr, i64
        omp.atomic.write %y = %c1 : !llvm.ptr, i64
        omp.terminator
      }
      omp.terminator
    }
    omp.sections {
      omp.section {
        omp.atomic.read %b = %y : !llvm.ptr, !llvm.ptr, i64
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  %a_end = llvm.load %a : !llvm.ptr -> i64
  %b_end = llvm.load %b : !llvm.ptr -> i64
  return %a_end, %b_end : i64, i64
}
