// What an update's region leaves open is not undefined behaviour.
// No verdict: fast-math
func.func @main() -> f32 {
  %c1 = arith.constant 1 : i64
  %f0 = arith.constant 0.0 : f32
  %f1 = arith.constant 1.0 : f32
  %f_sum = llvm.alloca %c1 x f32 : (i64) -> !llvm.ptr
  llvm.store %f0, %f_sum : f32, !llvm.ptr
  omp.atomic.update %f_sum : !llvm.ptr {
  ^bb0(%old: f32):
    %new = arith.addf %old, %f1 fastmath<fast> : f32
    omp.yield(%new : f32)
  }
  %f_sum_end = llvm.load %f_sum : !llvm.ptr -> f32
  return %f_sum_end : f32
}
