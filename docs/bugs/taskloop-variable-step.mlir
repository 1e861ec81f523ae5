module attributes {llvm.data_layout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128", llvm.target_triple = "x86_64-pc-linux-gnu"} {
  func.func @main() -> i32 {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    %x = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr
    llvm.store %c1, %x : i32, !llvm.ptr
    %step = llvm.load %x : !llvm.ptr -> i32
    omp.taskloop {
      omp.loop_nest (%i) : i32 = (%c1) to (%c3) inclusive step (%step) {
        omp.yield
      }
    }
    return %c0 : i32
  }
}
