// Two sections take two locks in opposite orders.
// No verdict: a deadlock
omp.critical.declare @a
omp.critical.declare @b
func.func @main() -> i64 {
  %c0 = arith.constant 0 : i64
  omp.parallel {
    omp.sections {
      omp.section {
        omp.critical(@a) {
          omp.critical(@b) {
            omp.terminator
          }
          omp.terminator
        }
        omp.terminator
      }
      omp.section {
        omp.critical(@b) {
          omp.critical(@a) {
            omp.terminator
          }
          omp.terminator
        }
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  return %c0 : i64
}
