// Store buffering on memrefs, relaxed, so either read may miss the other's write.
// Outcomes: (0, 0) (0, 1) (1, 0) (1, 1)
func.func @main() -> (i64, i64) {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %i0 = arith.constant 0 : index
  %x = memref.alloca() : memref<1xi64>
  %y = memref.alloca() : memref<1xi64>
  %a = memref.alloca() : memref<1xi64>
  %b = memref.alloca() : memref<1xi64>
  memref.store %c0, %x[%i0] : memref<1xi64>
  memref.store %c0, %y[%i0] : memref<1xi64>
  omp.parallel {
    omp.sections {
      omp.section {
        omp.atomic.write %x = %c1 : memref<1xi64>, i64
        omp.atomic.read %a = %y : memref<1xi64>, memref<1xi64>, i64
        omp.terminator
      }
      omp.section {
        omp.atomic.write %y = %c1 : memref<1xi64>, i64
        omp.atomic.read %b = %x : memref<1xi64>, memref<1xi64>, i64
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  %first = memref.load %a[%i0] : memref<1xi64>
  %second = memref.load %b[%i0] : memref<1xi64>
  return %first, %second : i64, i64
}
