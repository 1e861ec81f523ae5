// Without a barrier, it is not known when the original has its result.
// Unsupported: a reduction with nowait
omp.declare_reduction @sum : i32 init {
^bb0(%original: i32):
  %first = arith.constant 0 : i32
  omp.yield(%first : i32)
} combiner {
^bb0(%a: i32, %b: i32):
  %sum = arith.addi %a, %b : i32
  omp.yield(%sum : i32)
}
func.func @main() -> i32 {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %w2 = arith.constant 2 : i32
  %x = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %x : i32, !llvm.ptr
  omp.wsloop nowait reduction(@sum %x -> %own : !llvm.ptr) {
    omp.loop_nest (%i) : i32 = (%w0) to (%w2) step (%w1) {
      omp.yield
    }
  }
  %x_end = llvm.load %x : !llvm.ptr -> i32
  return %x_end : i32
}
