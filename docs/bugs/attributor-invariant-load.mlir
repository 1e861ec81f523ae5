module attributes {llvm.data_layout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128", llvm.target_triple = "x86_64-pc-linux-gnu"} {
  omp.declare_reduction @minimum : !llvm.ptr alloc {
    %c1_i64 = arith.constant 1 : i64
    %0 = llvm.alloca %c1_i64 x i16 : (i64) -> !llvm.ptr
    omp.yield(%0 : !llvm.ptr)
  } init {
  ^bb0(%arg0: !llvm.ptr, %arg1: !llvm.ptr):
    %c32767_i16 = arith.constant 32767 : i16
    llvm.store %c32767_i16, %arg1 : i16, !llvm.ptr
    omp.yield(%arg1 : !llvm.ptr)
  } combiner {
  ^bb0(%arg0: !llvm.ptr, %arg1: !llvm.ptr):
    %0 = llvm.load %arg0 : !llvm.ptr -> i16
    %1 = llvm.load %arg1 : !llvm.ptr -> i16
    %2 = arith.minsi %0, %1 : i16
    llvm.store %2, %arg0 : i16, !llvm.ptr
    omp.yield(%arg0 : !llvm.ptr)
  }
  func.func @main() -> i16 {
    %c1_i64 = arith.constant 1 : i64
    %c2_i32 = arith.constant 2 : i32
    %c0_i32 = arith.constant 0 : i32
    %c1_i32 = arith.constant 1 : i32
    %0 = llvm.alloca %c1_i64 x i16 : (i64) -> !llvm.ptr
    %c1_i16 = arith.constant 1 : i16
    llvm.store %c1_i16, %0 : i16, !llvm.ptr
    omp.wsloop {
      omp.simd reduction(byref @minimum %0 -> %arg0 : !llvm.ptr) {
        omp.loop_nest (%arg1) : i32 = (%c0_i32) to (%c2_i32) step (%c1_i32) {
          %c0_i16 = arith.constant 0 : i16
          llvm.store %c0_i16, %arg0 : i16, !llvm.ptr
          omp.yield
        }
      } {omp.composite}
    } {omp.composite}
    %1 = llvm.load %0 : !llvm.ptr -> i16
    return %1 : i16
  }
}
