module {
  func.func @main() -> i32 {
    %c0_i32 = arith.constant 0 : i32
    %c1_i32 = arith.constant 1 : i32
    %0 = llvm.alloca %c1_i32 x !llvm.struct<(f32, f32)> : (i32) -> !llvm.ptr
    %1 = llvm.alloca %c1_i32 x !llvm.struct<(f32, f32)> : (i32) -> !llvm.ptr
    %2 = llvm.mlir.zero : !llvm.struct<(f32, f32)>
    llvm.store %2, %0 : !llvm.struct<(f32, f32)>, !llvm.ptr
    omp.atomic.capture {
      omp.atomic.read %1 = %0 : !llvm.ptr, !llvm.ptr, !llvm.struct<(f32, f32)>
      omp.atomic.write %0 = %2 : !llvm.ptr, !llvm.struct<(f32, f32)>
    }
    return %c0_i32 : i32
  }
}
