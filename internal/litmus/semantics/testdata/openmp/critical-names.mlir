// Criticals of different names do not exclude each other.
// Race: plain write
omp.critical.declare @other
func.func @main() -> i32 {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %w2 = arith.constant 2 : i32
  %x = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %x : i32, !llvm.ptr
  omp.parallel {
    omp.sections {
      omp.section {
        omp.critical {
          llvm.store %w1, %x : i32, !llvm.ptr
          omp.terminator
        }
        omp.terminator
      }
      omp.section {
        omp.critical(@other) {
          llvm.store %w2, %x : i32, !llvm.ptr
          omp.terminator
        }
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  %x_end = llvm.load %x : !llvm.ptr -> i32
  return %x_end : i32
}
