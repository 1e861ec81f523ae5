// Two threads append a digit each, in a loop round a weak compare-and-swap.
// Outcomes: (12) (21)
func.func @append(%x: !llvm.ptr, %digit: i64) {
  %c0 = arith.constant 0 : i64
  %c10 = arith.constant 10 : i64
  cf.br ^try(%c0 : i64)
^try(%guess: i64):
  %shifted = arith.muli %guess, %c10 : i64
  %new = arith.addi %shifted, %digit : i64
  %pair = llvm.cmpxchg weak %x, %guess, %new acq_rel monotonic : !llvm.ptr, i64
  %seen = llvm.extractvalue %pair[0] : !llvm.struct<(i64, i1)>
  %swapped = llvm.extractvalue %pair[1] : !llvm.struct<(i64, i1)>
  cf.cond_br %swapped, ^done, ^try(%seen : i64)
^done:
  return
}
func.func @main() -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c2 = arith.constant 2 : i64
  %x = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  llvm.store %c0, %x : i64, !llvm.ptr
  omp.parallel {
    omp.sections {
      omp.section {
        func.call @append(%x, %c1) : (!llvm.ptr, i64) -> ()
        omp.terminator
      }
      omp.section {
        func.call @append(%x, %c2) : (!llvm.ptr, i64) -> ()
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  %x_end = llvm.load %x : !llvm.ptr -> i64
  return %x_end : i64
}
