// The second section waits with a lock. Were it an execution ahead, the first could never come.
func.func @main() -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %flag = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  llvm.store %zero, %flag : i64, !llvm.ptr
  omp.parallel {
    omp.sections {
      omp.section {
        omp.atomic.write %flag = %one : !llvm.ptr, i64
        omp.critical {
          omp.terminator
        }
        omp.terminator
      }
      omp.section {
        omp.critical {
          scf.while : () -> () {
            %seen = llvm.load %flag atomic monotonic {alignment = 8} : !llvm.ptr -> i64
            %unset = arith.cmpi eq, %seen, %zero : i64
            scf.condition(%unset)
          } do {
            scf.yield
          }
          omp.terminator
        }
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  return %zero : i64
}
