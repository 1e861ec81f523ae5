// Schedule 45, static with balanced chunks, is not modelled.
// Unsupported: libomp's schedule 45 is not supported
llvm.func @__kmpc_dispatch_init_4(!llvm.ptr, i32, i32, i32, i32, i32, i32)
func.func @main() -> i32 {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %w2 = arith.constant 2 : i32
  %w7 = arith.constant 7 : i32
  %w45 = arith.constant 45 : i32
  %null = llvm.mlir.zero : !llvm.ptr
  llvm.call @__kmpc_dispatch_init_4(%null, %w0, %w45, %w0, %w7, %w1, %w2)
      : (!llvm.ptr, i32, i32, i32, i32, i32, i32) -> ()
  return %w0 : i32
}
