// With no atomic code, each thread of a small team is told to combine plainly, under the lock.
// Team: 2
// Outcomes: (2)
llvm.func @__kmpc_reduce_nowait(!llvm.ptr, i32, i32, i64, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
llvm.func @__kmpc_end_reduce_nowait(!llvm.ptr, i32, !llvm.ptr)
llvm.func @__kmpc_fork_call(!llvm.ptr, i32, !llvm.ptr, ...)
llvm.mlir.global @lock(0 : i32) : i32
llvm.func @outlined(%id: !llvm.ptr, %bound_id: !llvm.ptr, %x: !llvm.ptr) {
  %c8 = arith.constant 8 : i64
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %null = llvm.mlir.zero : !llvm.ptr
  %lock = llvm.mlir.addressof @lock : !llvm.ptr
  %method = llvm.call @__kmpc_reduce_nowait(%null, %w0, %w1, %c8, %null, %null, %lock)
      : (!llvm.ptr, i32, i32, i64, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
  %old = llvm.load %x : !llvm.ptr -> i32
  %new = llvm.add %old, %method : i32
  llvm.store %new, %x : i32, !llvm.ptr
  llvm.call @__kmpc_end_reduce_nowait(%null, %w0, %lock) : (!llvm.ptr, i32, !llvm.ptr) -> ()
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
