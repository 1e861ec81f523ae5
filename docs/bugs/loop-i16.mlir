module attributes {llvm.data_layout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128", llvm.target_triple = "x86_64-pc-linux-gnu"} {
  func.func @main() -> i64 {
    %c0_i64 = arith.constant 0 : i64
    %c1_i16 = arith.constant 1 : i16
    %c0_i16 = arith.constant 0 : i16
    omp.wsloop {
      omp.loop_nest (%arg0) : i16 = (%c0_i16) to (%c1_i16) step (%c1_i16) {
        omp.yield
      }
    }
    return %c0_i64 : i64
  }
}
