module attributes {llvm.data_layout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128", llvm.target_triple = "x86_64-pc-linux-gnu"} {
  func.func @main() -> i64 {
    %c1_i64 = arith.constant 1 : i64
    %c0_i64 = arith.constant 0 : i64
    %lower = arith.constant -9223372036854775807 : i64
    %step = arith.constant 9223372036854775807 : i64
    %bound = llvm.alloca %c1_i64 x i64 : (i64) -> !llvm.ptr
    llvm.store %c1_i64, %bound : i64, !llvm.ptr
    %count = llvm.alloca %c1_i64 x i64 : (i64) -> !llvm.ptr
    llvm.store %c0_i64, %count : i64, !llvm.ptr
    omp.parallel num_threads(%c1_i64 : i64) {
      %upper = llvm.load %bound : !llvm.ptr -> i64
      omp.wsloop {
        omp.loop_nest (%arg0) : i64 = (%lower) to (%upper) step (%step) {
          %old = llvm.atomicrmw add %count, %c1_i64 monotonic : !llvm.ptr, i64
          omp.yield
        }
      }
      omp.terminator
    }
    %iterations = llvm.load %count : !llvm.ptr -> i64
    return %iterations : i64
  }
}
