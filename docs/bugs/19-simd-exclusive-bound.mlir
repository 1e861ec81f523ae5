module attributes {llvm.data_layout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128", llvm.target_triple = "x86_64-pc-linux-gnu"} {
  func.func @main() -> i64 {
    %c1_i64 = arith.constant 1 : i64
    %0 = llvm.alloca %c1_i64 x i64 : (i64) -> !llvm.ptr
    %c0_i64 = arith.constant 0 : i64
    llvm.store %c0_i64, %0 : i64, !llvm.ptr
    omp.simd {
      omp.loop_nest (%arg0) : i64 = (%c1_i64) to (%c1_i64) step (%c1_i64) {
        omp.atomic.write %0 = %c1_i64 : !llvm.ptr, i64
        omp.yield
      }
      omp.terminator
    }
    %1 = llvm.load %0 : !llvm.ptr -> i64
    return %1 : i64
  }
}
