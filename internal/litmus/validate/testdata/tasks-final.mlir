// The tasks of a final task are not deferred.
// Outcomes: (6)
func.func @main() -> i64 {
  %c1 = arith.constant 1 : i64
  %c2 = arith.constant 2 : i64
  %no = arith.constant false
  %yes = arith.constant true
  %x = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  llvm.store %c1, %x : i64, !llvm.ptr
  omp.parallel {
    omp.single {
      omp.task final(%yes) {
        omp.task {
          %old = llvm.load %x : !llvm.ptr -> i64
          %new = arith.addi %old, %c2 : i64
          llvm.store %new, %x : i64, !llvm.ptr
          omp.terminator
        }
        omp.task {
          %old = llvm.load %x : !llvm.ptr -> i64
          %new = arith.muli %old, %c2 : i64
          llvm.store %new, %x : i64, !llvm.ptr
          omp.terminator
        }
        omp.taskwait
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  %x_end = llvm.load %x : !llvm.ptr -> i64
  return %x_end : i64
}
