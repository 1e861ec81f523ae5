// The argument of the init region is the value of the original.
// Outcomes: (15)
omp.declare_reduction @again : i32 init {
^bb0(%original: i32):
  omp.yield(%original : i32)
} combiner {
^bb0(%a: i32, %b: i32):
  %total = arith.addi %a, %b : i32
  omp.yield(%total : i32)
}
func.func @main() -> i32 {
  %w1 = arith.constant 1 : i32
  %w2 = arith.constant 2 : i32
  %w5 = arith.constant 5 : i32
  %x = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w5, %x : i32, !llvm.ptr
  omp.parallel num_threads(%w2 : i32) reduction(@again %x -> %own : !llvm.ptr) {
    omp.terminator
  }
  %x_end = llvm.load %x : !llvm.ptr -> i32
  return %x_end : i32
}
