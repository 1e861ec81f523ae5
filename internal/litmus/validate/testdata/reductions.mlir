// Integer reductions on a region (1 + 2 * 5), on sections (2 * 3 * 4) and on a loop (100 + 0 + ... + 19).
// Outcomes: (11, 24, 290)
omp.declare_reduction @add : i64 init {
^bb0(%unused: i64):
  %neutral = arith.constant 0 : i64
  omp.yield(%neutral : i64)
} combiner {
^bb0(%a: i64, %b: i64):
  %both = arith.addi %a, %b : i64
  omp.yield(%both : i64)
}
omp.declare_reduction @multiply : i64 init {
^bb0(%unused: i64):
  %neutral = arith.constant 1 : i64
  omp.yield(%neutral : i64)
} combiner {
^bb0(%a: i64, %b: i64):
  %both = arith.muli %a, %b : i64
  omp.yield(%both : i64)
}
func.func @main() -> (i64, i64, i64) {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c2 = arith.constant 2 : i64
  %c3 = arith.constant 3 : i64
  %c4 = arith.constant 4 : i64
  %c5 = arith.constant 5 : i64
  %c20 = arith.constant 20 : i64
  %c100 = arith.constant 100 : i64
  %w2 = arith.constant 2 : i32
  %a = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  llvm.store %c1, %a : i64, !llvm.ptr
  %b = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  llvm.store %c2, %b : i64, !llvm.ptr
  %c = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  llvm.store %c100, %c : i64, !llvm.ptr
  omp.parallel num_threads(%w2 : i32) reduction(@add %a -> %own : !llvm.ptr) {
    %own_old = llvm.load %own : !llvm.ptr -> i64
    %own_new = arith.addi %own_old, %c5 : i64
    llvm.store %own_new, %own : i64, !llvm.ptr
    omp.terminator
  }
  omp.parallel {
    omp.sections reduction(@multiply %b -> %outer : !llvm.ptr) {
      omp.section {
      ^bb0(%own: !llvm.ptr):
        %own_old = llvm.load %own : !llvm.ptr -> i64
        %own_new = arith.muli %own_old, %c3 : i64
        llvm.store %own_new, %own : i64, !llvm.ptr
        omp.terminator
      }
      omp.section {
      ^bb0(%own: !llvm.ptr):
        %own_old = llvm.load %own : !llvm.ptr -> i64
        %own_new = arith.muli %own_old, %c4 : i64
        llvm.store %own_new, %own : i64, !llvm.ptr
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  omp.parallel {
    omp.wsloop reduction(@add %c -> %own : !llvm.ptr) {
      omp.loop_nest (%n) : i64 = (%c0) to (%c20) step (%c1) {
        %own_old = llvm.load %own : !llvm.ptr -> i64
        %own_new = arith.addi %own_old, %n : i64
        llvm.store %own_new, %own : i64, !llvm.ptr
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
