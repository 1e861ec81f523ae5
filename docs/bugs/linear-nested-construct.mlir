module attributes {llvm.data_layout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128", llvm.target_triple = "x86_64-pc-linux-gnu"} {
  func.func @main() -> i32 {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c2 = arith.constant 2 : i32
    %c5 = arith.constant 5 : i32
    %x = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr
    llvm.store %c0, %x : i32, !llvm.ptr
    omp.wsloop linear(%x = %c5 : !llvm.ptr) {
      omp.loop_nest (%i) : i32 = (%c1) to (%c2) inclusive step (%c1) {
        omp.critical {
          omp.terminator
        }
        %old = llvm.load %x : !llvm.ptr -> i32
        %new = arith.addi %old, %c5 : i32
        llvm.store %new, %x : i32, !llvm.ptr
        omp.yield
      }
    } {linear_var_types = [i32]}
    %result = llvm.load %x : !llvm.ptr -> i32
    return %result : i32
  }
}
