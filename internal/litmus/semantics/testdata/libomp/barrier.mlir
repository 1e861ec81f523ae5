// Both threads read plainly, after a barrier, what they added before it.
// Team: 2
// Outcomes: (2)
llvm.func @__kmpc_barrier(!llvm.ptr, i32)
llvm.func @__kmpc_fork_call(!llvm.ptr, i32, !llvm.ptr, ...)
llvm.func @outlined(%id: !llvm.ptr, %bound_id: !llvm.ptr, %x: !llvm.ptr) {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %w2 = arith.constant 2 : i32
  %null = llvm.mlir.zero : !llvm.ptr
  %x_old = llvm.atomicrmw add %x, %w1 monotonic : !llvm.ptr, i32
  llvm.call @__kmpc_barrier(%null, %w0) : (!llvm.ptr, i32) -> ()
  %seen = llvm.load %x : !llvm.ptr -> i32
  %is_two = llvm.icmp "eq" %seen, %w2 : i32
  cf.assert %is_two, "both have added"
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
