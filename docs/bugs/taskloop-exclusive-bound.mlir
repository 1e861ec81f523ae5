module attributes {llvm.data_layout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128", llvm.target_triple = "x86_64-pc-linux-gnu"} {
  func.func @main() -> i32 {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    %count = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr
    llvm.store %c0, %count : i32, !llvm.ptr
    omp.taskloop {
      omp.loop_nest (%i) : i32 = (%c1) to (%c3) step (%c1) {
        %old = llvm.atomicrmw add %count, %c1 monotonic : !llvm.ptr, i32
        omp.yield
      }
    }
    %result = llvm.load %count : !llvm.ptr -> i32
    return %result : i32
  }
}
