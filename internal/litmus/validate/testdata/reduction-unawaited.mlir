// One thread may update the original while another is still setting it.
// No verdict: data race
omp.declare_reduction @add : i64 init {
^bb0(%unused: i64):
  %neutral = arith.constant 0 : i64
  omp.yield(%neutral : i64)
} combiner {
^bb0(%a: i64, %b: i64):
  %both = arith.addi %a, %b : i64
  omp.yield(%both : i64)
}
func.func @main() -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c2 = arith.constant 2 : i64
  %x = llvm.alloca %c2 x i64 : (i64) -> !llvm.ptr
  llvm.store %c0, %x : i64, !llvm.ptr
  omp.parallel {
    omp.master {
      llvm.store %c1, %x : i64, !llvm.ptr
      omp.terminator
    }
    omp.wsloop reduction(@add %x -> %own : !llvm.ptr) {
      omp.loop_nest (%i) : i64 = (%c0) to (%c2) step (%c1) {
        omp.yield
      }
    }
    omp.terminator
  }
  %result = llvm.load %x : !llvm.ptr -> i64
  return %result : i64
}
