module attributes {llvm.data_layout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128", llvm.target_triple = "x86_64-pc-linux-gnu"} {
  func.func @main() -> i64 {
    %c1_i64 = arith.constant 1 : i64
    %c0_i64 = arith.constant 0 : i64
    %c0_i32 = arith.constant 0 : i32
    %0 = llvm.alloca %c1_i64 x i32 : (i64) -> !llvm.ptr
    %c1_i32 = arith.constant 1 : i32
    llvm.store %c1_i32, %0 : i32, !llvm.ptr
    %1 = llvm.alloca %c1_i64 x i1 : (i64) -> !llvm.ptr
    %false = arith.constant false
    llvm.store %false, %1 : i1, !llvm.ptr
    %2 = llvm.load %0 : !llvm.ptr -> i32
    %3 = llvm.load %1 : !llvm.ptr -> i1
    omp.simd if(%3) {
      omp.loop_nest (%arg0, %arg1) : i32 = (%c0_i32, %c0_i32) to (%c0_i32, %c0_i32) step (%2, %c1_i32) {
        omp.yield
      }
      omp.terminator
    }
    return %c0_i64 : i64
  }
}
