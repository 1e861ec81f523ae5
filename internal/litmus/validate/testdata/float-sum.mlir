// 2^24 + 1 + 1 is 2^24 (0x4B800000) unless the ones are added first.
// Outcomes: (1266679808) (1266679809)
omp.declare_reduction @add : f32 init {
^bb0(%unused: f32):
  %neutral = arith.constant 0.0 : f32
  omp.yield(%neutral : f32)
} combiner {
^bb0(%a: f32, %b: f32):
  %both = arith.addf %a, %b : f32
  omp.yield(%both : f32)
}
func.func @main() -> f32 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c2 = arith.constant 2 : i64
  %f1 = arith.constant 1.0 : f32
  %f16777216 = arith.constant 16777216.0 : f32
  %f_sum = llvm.alloca %c1 x f32 : (i64) -> !llvm.ptr
  llvm.store %f16777216, %f_sum : f32, !llvm.ptr
  omp.parallel {
    omp.wsloop reduction(@add %f_sum -> %own : !llvm.ptr) {
      omp.loop_nest (%n) : i64 = (%c0) to (%c2) step (%c1) {
        %fown_old = llvm.load %own : !llvm.ptr -> f32
        %fown_new = arith.addf %fown_old, %f1 : f32
        llvm.store %fown_new, %own : f32, !llvm.ptr
        omp.yield
      }
    }
    omp.terminator
  }
  %f_sum_end = llvm.load %f_sum : !llvm.ptr -> f32
  return %f_sum_end : f32
}
