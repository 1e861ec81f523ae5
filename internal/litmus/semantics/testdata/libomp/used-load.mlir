// A load that races is still an error if its value is stored.
// Team: 2
// Race: plain read
llvm.func @__kmpc_fork_call(!llvm.ptr, i32, !llvm.ptr, ...)
llvm.func @outlined(%id: !llvm.ptr, %bound_id: !llvm.ptr, %x: !llvm.ptr) {
  %seen = llvm.load %x : !llvm.ptr -> i32
  %x_old = llvm.atomicrmw add %x, %seen monotonic : !llvm.ptr, i32
  llvm.return
}
func.func @main() -> i32 {
  %w1 = arith.constant 1 : i32
  %null = llvm.mlir.zero : !llvm.ptr
  %x = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w1, %x : i32, !llvm.ptr
  %outlined = llvm.mlir.addressof @outlined : !llvm.ptr
  llvm.call @__kmpc_fork_call(%null, %w1, %outlined, %x) vararg(!llvm.func<void (ptr, i32, ptr, ...)>)
      : (!llvm.ptr, i32, !llvm.ptr, !llvm.ptr) -> ()
  %x_end = llvm.load %x : !llvm.ptr -> i32
  return %x_end : i32
}
