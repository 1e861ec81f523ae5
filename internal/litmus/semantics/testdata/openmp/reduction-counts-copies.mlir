// Each thread's copy starts from the init region, so one that is not neutral shows the team.
// Outcomes: (11) (12) (13)
omp.declare_reduction @sum : i32 init {
^bb0(%original: i32):
  %first = arith.constant 1 : i32
  omp.yield(%first : i32)
} combiner {
^bb0(%a: i32, %b: i32):
  %sum = arith.addi %a, %b : i32
  omp.yield(%sum : i32)
}
func.func @main() -> i32 {
  %w1 = arith.constant 1 : i32
  %w10 = arith.constant 10 : i32
  %x = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w10, %x : i32, !llvm.ptr
  omp.parallel reduction(@sum %x -> %own : !llvm.ptr) {
    omp.terminator
  }
  %x_end = llvm.load %x : !llvm.ptr -> i32
  return %x_end : i32
}
