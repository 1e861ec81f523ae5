// Outside a team, a dynamic loop from 5 to 7 comes as one chunk, whatever their size. That is the last.
// Outcomes: (1, 5, 7, 0)
llvm.func @__kmpc_dispatch_init_4(!llvm.ptr, i32, i32, i32, i32, i32, i32)
llvm.func @__kmpc_dispatch_next_4(!llvm.ptr, i32, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
func.func @main() -> (i32, i32, i32, i32) {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %w2 = arith.constant 2 : i32
  %w5 = arith.constant 5 : i32
  %w7 = arith.constant 7 : i32
  %w35 = arith.constant 35 : i32
  %null = llvm.mlir.zero : !llvm.ptr
  %last = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %last : i32, !llvm.ptr
  %lower = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %lower : i32, !llvm.ptr
  %upper = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %upper : i32, !llvm.ptr
  %stride = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %stride : i32, !llvm.ptr
  llvm.call @__kmpc_dispatch_init_4(%null, %w0, %w35, %w5, %w7, %w1, %w2)
      : (!llvm.ptr, i32, i32, i32, i32, i32, i32) -> ()
  %first = llvm.call @__kmpc_dispatch_next_4(%null, %w0, %last, %lower, %upper, %stride)
      : (!llvm.ptr, i32, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
  %second = llvm.call @__kmpc_dispatch_next_4(%null, %w0, %last, %lower, %upper, %stride)
      : (!llvm.ptr, i32, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
  %more = llvm.call @__kmpc_dispatch_next_4(%null, %w0, %last, %lower, %upper, %stride)
      : (!llvm.ptr, i32, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
  %is_last = llvm.load %last : !llvm.ptr -> i32
  %from = llvm.load %lower : !llvm.ptr -> i32
  %to = llvm.load %upper : !llvm.ptr -> i32
  return %is_last, %from, %to, %more : i32, i32, i32, i32
}
