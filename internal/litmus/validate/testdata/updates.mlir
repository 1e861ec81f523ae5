// Updates that no one instruction does: 10 - x, and appending a digit. A float is 1.0 + 2.0, whose bits are 0x40400000.
// Outcomes: (1077936128, -22) (1077936128, 72)
func.func @main() -> (f32, i64) {
  %c1 = arith.constant 1 : i64
  %c2 = arith.constant 2 : i64
  %c3 = arith.constant 3 : i64
  %c10 = arith.constant 10 : i64
  %f0 = arith.constant 0.0 : f32
  %f1 = arith.constant 1.0 : f32
  %f2 = arith.constant 2.0 : f32
  %x = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  llvm.store %c3, %x : i64, !llvm.ptr
  %f_sum = llvm.alloca %c1 x f32 : (i64) -> !llvm.ptr
  llvm.store %f0, %f_sum : f32, !llvm.ptr
  omp.parallel {
    omp.sections {
      omp.section {
        omp.atomic.update %x : !llvm.ptr {
        ^bb0(%old: i64):
          %new = arith.subi %c10, %old : i64
          omp.yield(%new : i64)
        }
        omp.atomic.update %f_sum : !llvm.ptr {
        ^bb0(%old: f32):
          %new = arith.addf %old, %f1 : f32
          omp.yield(%new : f32)
        }
        omp.terminator
      }
      omp.section {
        omp.atomic.update %x : !llvm.ptr {
        ^bb0(%old: i64):
          %shifted = arith.muli %old, %c10 : i64
          %new = arith.addi %shifted, %c2 : i64
          omp.yield(%new : i64)
        }
        omp.atomic.update %f_sum : !llvm.ptr {
        ^bb0(%old: f32):
          %new = arith.addf %old, %f2 : f32
          omp.yield(%new : f32)
        }
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  %f_sum_end = llvm.load %f_sum : !llvm.ptr -> f32
  %x_end = llvm.load %x : !llvm.ptr -> i64
  return %f_sum_end, %x_end : f32, i64
}
