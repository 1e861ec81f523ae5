// Outside a team, a static loop is all the caller's, and so is its last iteration.
// Outcomes: (1, 0, 9, 10)
llvm.func @__kmpc_for_static_init_4(!llvm.ptr, i32, i32, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, i32, i32)
func.func @main() -> (i32, i32, i32, i32) {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %w9 = arith.constant 9 : i32
  %w34 = arith.constant 34 : i32
  %null = llvm.mlir.zero : !llvm.ptr
  %last = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %last : i32, !llvm.ptr
  %lower = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %lower : i32, !llvm.ptr
  %upper = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w9, %upper : i32, !llvm.ptr
  %stride = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %stride : i32, !llvm.ptr
  llvm.call @__kmpc_for_static_init_4(%null, %w0, %w34, %last, %lower, %upper, %stride, %w1, %w1)
      : (!llvm.ptr, i32, i32, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, i32, i32) -> ()
  %last_end = llvm.load %last : !llvm.ptr -> i32
  %lower_end = llvm.load %lower : !llvm.ptr -> i32
  %upper_end = llvm.load %upper : !llvm.ptr -> i32
  %stride_end = llvm.load %stride : !llvm.ptr -> i32
  return %last_end, %lower_end, %upper_end, %stride_end : i32, i32, i32, i32
}
