// A named and an unnamed critical guard a variable each, in opposite orders, so the sections cannot both be first at their second.
// Outcomes: (3, 15) (4, 7) (4, 15)
omp.critical.declare @other
func.func @main() -> (i64, i64) {
  %c1 = arith.constant 1 : i64
  %c2 = arith.constant 2 : i64
  %c5 = arith.constant 5 : i64
  %x = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  llvm.store %c1, %x : i64, !llvm.ptr
  %y = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  llvm.store %c1, %y : i64, !llvm.ptr
  omp.parallel {
    omp.sections {
      omp.section {
        omp.critical {
          %x_old = llvm.load %x : !llvm.ptr -> i64
          %x_new = arith.addi %x_old, %c1 : i64
          llvm.store %x_new, %x : i64, !llvm.ptr
          omp.terminator
        }
        omp.critical(@other) {
          %y_old = llvm.load %y : !llvm.ptr -> i64
          %y_new = arith.muli %y_old, %c5 : i64
          llvm.store %y_new, %y : i64, !llvm.ptr
          omp.terminator
        }
        omp.terminator
      }
      omp.section {
        omp.critical(@other) {
          %y_old = llvm.load %y : !llvm.ptr -> i64
          %y_new = arith.addi %y_old, %c2 : i64
          llvm.store %y_new, %y : i64, !llvm.ptr
          omp.terminator
        }
        omp.critical {
          %x_old = llvm.load %x : !llvm.ptr -> i64
          %x_new = arith.muli %x_old, %c2 : i64
          llvm.store %x_new, %x : i64, !llvm.ptr
          omp.terminator
        }
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  %x_end = llvm.load %x : !llvm.ptr -> i64
  %y_end = llvm.load %y : !llvm.ptr -> i64
  return %x_end, %y_end : i64, i64
}
