// The three captures, in each of their six orders: a = x++, b = (x *= 2), and a swap with 10.
// Outcomes: (1, 4, 4, 10) (1, 20, 2, 20) (2, 2, 3, 10) (10, 2, 2, 11) (10, 22, 1, 22) (20, 20, 1, 21)
func.func @main() -> (i64, i64, i64, i64) {
  %c1 = arith.constant 1 : i64
  %c2 = arith.constant 2 : i64
  %c10 = arith.constant 10 : i64
  %x = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  llvm.store %c1, %x : i64, !llvm.ptr
  %a = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  %b = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  %c = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  omp.parallel {
    omp.sections {
      omp.section {
        omp.atomic.capture {
          omp.atomic.read %a = %x : !llvm.ptr, !llvm.ptr, i64
          omp.atomic.update %x : !llvm.ptr {
          ^bb0(%old: i64):
            %new = arith.addi %old, %c1 : i64
            omp.yield(%new : i64)
          }
        }
        omp.terminator
      }
      omp.section {
        omp.atomic.capture memory_order(seq_cst) {
          omp.atomic.update %x : !llvm.ptr {
          ^bb0(%old: i64):
            %new = arith.muli %old, %c2 : i64
            omp.yield(%new : i64)
          }
          omp.atomic.read %b = %x : !llvm.ptr, !llvm.ptr, i64
        }
        omp.terminator
      }
      omp.section {
        omp.atomic.capture {
          omp.atomic.read %c = %x : !llvm.ptr, !llvm.ptr, i64
          omp.atomic.write %x = %c10 : !llvm.ptr, i64
        }
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  %a_end = llvm.load %a : !llvm.ptr -> i64
  %b_end = llvm.load %b : !llvm.ptr -> i64
  %c_end = llvm.load %c : !llvm.ptr -> i64
  %x_end = llvm.load %x : !llvm.ptr -> i64
  return %a_end, %b_end, %c_end, %x_end : i64, i64, i64, i64
}
