module attributes {llvm.data_layout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128", llvm.target_triple = "x86_64-pc-linux-gnu"} {
  func.func @main() -> f32 {
    %one = arith.constant 1.0 : f32
    %x = memref.alloca() : memref<f32>
    memref.store %one, %x[] : memref<f32>
    %old = memref.generic_atomic_rmw %x[] : memref<f32> {
    ^bb0(%current: f32):
      %new = arith.addf %current, %one : f32
      memref.atomic_yield %new : f32
    }
    return %old : f32
  }
}
