// Worksharing loops add up their indices: 0 + 1 + 2, then 5 + 3 + 1 downwards, then i * j over a collapsed nest.
// Outcomes: (3, 9, 9)
func.func @main() -> (i64, i64, i64) {
  %cm2 = arith.constant -2 : i64
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c2 = arith.constant 2 : i64
  %c3 = arith.constant 3 : i64
  %c5 = arith.constant 5 : i64
  %a = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  llvm.store %c0, %a : i64, !llvm.ptr
  %b = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  llvm.store %c0, %b : i64, !llvm.ptr
  %c = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  llvm.store %c0, %c : i64, !llvm.ptr
  omp.parallel {
    omp.wsloop {
      omp.loop_nest (%n) : i64 = (%c0) to (%c3) step (%c1) {
        omp.atomic.update %a : !llvm.ptr {
        ^bb0(%old: i64):
          %new = arith.addi %old, %n : i64
          omp.yield(%new : i64)
        }
        omp.yield
      }
    }
    omp.wsloop {
      omp.loop_nest (%n) : i64 = (%c5) to (%c0) step (%cm2) {
        omp.atomic.update %b : !llvm.ptr {
        ^bb0(%old: i64):
          %new = arith.addi %old, %n : i64
          omp.yield(%new : i64)
        }
        omp.yield
      }
    }
    omp.wsloop {
      omp.loop_nest (%row, %column) : i64 = (%c1, %c1) to (%c2, %c2) inclusive step (%c1, %c1) collapse(2) {
        %product = arith.muli %row, %column : i64
        omp.atomic.update %c : !llvm.ptr {
        ^bb0(%old: i64):
          %new = arith.addi %old, %product : i64
          omp.yield(%new : i64)
        }
        omp.yield
      }
    }
    omp.terminator
  }
  %a_end = llvm.load %a : !llvm.ptr -> i64
  %b_end = llvm.load %b : !llvm.ptr -> i64
  %c_end = llvm.load %c : !llvm.ptr -> i64
  return %a_end, %b_end, %c_end : i64, i64, i64
}
