// Lowering adds a load of the original that races and has no use. Starting a team does not use it either.
// Outcomes: (2)
func.func @main() -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %w2 = arith.constant 2 : i32
  %total = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  llvm.store %c0, %total : i64, !llvm.ptr
  omp.parallel num_threads(%w2 : i32) reduction(@sum %total -> %own : !llvm.ptr) {
    llvm.store %c1, %own : i64, !llvm.ptr
    omp.parallel {
      omp.terminator
    }
    omp.terminator
  }
  %total_end = llvm.load %total : !llvm.ptr -> i64
  return %total_end : i64
}

omp.declare_reduction @sum : i64 init {
^bb0(%original: i64):
  %zero = arith.constant 0 : i64
  omp.yield(%zero : i64)
} combiner {
^bb0(%a: i64, %b: i64):
  %sum = arith.addi %a, %b : i64
  omp.yield(%sum : i64)
}
