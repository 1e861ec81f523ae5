// A pushed size holds for the next team only: 3 + 1.
// Team: 1
// Outcomes: (4)
llvm.func @__kmpc_push_num_threads(!llvm.ptr, i32, i32)
llvm.func @__kmpc_fork_call(!llvm.ptr, i32, !llvm.ptr, ...)
llvm.func @outlined(%id: !llvm.ptr, %bound_id: !llvm.ptr, %x: !llvm.ptr) {
  %w1 = arith.constant 1 : i32
  %x_old = llvm.atomicrmw add %x, %w1 monotonic : !llvm.ptr, i32
  llvm.return
}
func.func @main() -> i32 {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %w3 = arith.constant 3 : i32
  %null = llvm.mlir.zero : !llvm.ptr
  %x = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %x : i32, !llvm.ptr
  llvm.call @__kmpc_push_num_threads(%null, %w0, %w3) : (!llvm.ptr, i32, i32) -> ()
  %outlined = llvm.mlir.addressof @outlined : !llvm.ptr
  llvm.call @__kmpc_fork_call(%null, %w1, %outlined, %x) vararg(!llvm.func<void (ptr, i32, ptr, ...)>)
      : (!llvm.ptr, i32, !llvm.ptr, !llvm.ptr) -> ()
  llvm.call @__kmpc_fork_call(%null, %w1, %outlined, %x) vararg(!llvm.func<void (ptr, i32, ptr, ...)>)
      : (!llvm.ptr, i32, !llvm.ptr, !llvm.ptr) -> ()
  %x_end = llvm.load %x : !llvm.ptr -> i32
  return %x_end : i32
}
