// __kmpc_masked chooses the thread that the filter names. The result has a bit for each thread that was chosen.
// Team: 3
// Outcomes: (2)
llvm.func @__kmpc_masked(!llvm.ptr, i32, i32) -> i32
llvm.func @__kmpc_fork_call(!llvm.ptr, i32, !llvm.ptr, ...)
llvm.func @outlined(%id: !llvm.ptr, %bound_id: !llvm.ptr, %x: !llvm.ptr) {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %null = llvm.mlir.zero : !llvm.ptr
  %chosen = llvm.call @__kmpc_masked(%null, %w0, %w1) : (!llvm.ptr, i32, i32) -> i32
  %number = llvm.load %id : !llvm.ptr -> i32
  %bit = llvm.shl %chosen, %number : i32
  %x_old = llvm.atomicrmw add %x, %bit monotonic : !llvm.ptr, i32
  llvm.return
}
func.func @main() -> i32 {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %null = llvm.mlir.zero : !llvm.ptr
  %x = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %x : i32, !llvm.ptr
  %outlined = llvm.mlir.addressof @outlined : !llvm.ptr
  llvm.call @__kmpc_fork_call(%null, %w1, %outlined, %x) vararg(!llvm.func<void (ptr, i32, ptr, ...)>)
      : (!llvm.ptr, i32, !llvm.ptr, !llvm.ptr) -> ()
  %x_end = llvm.load %x : !llvm.ptr -> i32
  return %x_end : i32
}
