// A thread reads x twice, with a flush in between, and uses only the first value. The second read does not hide that.
// Race: plain read of @x
llvm.func @__kmpc_fork_call(!llvm.ptr, i32, !llvm.ptr, ...)
llvm.func @__kmpc_flush(!llvm.ptr)
llvm.mlir.global @x(0 : i32) : i32
llvm.mlir.global @copy(0 : i32) : i32
llvm.func @outlined(%id: !llvm.ptr, %unused: !llvm.ptr) {
  %w0 = arith.constant 0 : i32
  %x = llvm.mlir.addressof @x : !llvm.ptr
  %copy = llvm.mlir.addressof @copy : !llvm.ptr
  %number = llvm.load %id : !llvm.ptr -> i32
  %reads = arith.cmpi eq, %number, %w0 : i32
  scf.if %reads {
    %first = llvm.load %x : !llvm.ptr -> i32
    llvm.store %first, %copy : i32, !llvm.ptr
    llvm.call @__kmpc_flush(%x) : (!llvm.ptr) -> ()
    %second = llvm.load %x : !llvm.ptr -> i32
    %dead = arith.addi %second, %second : i32
  } else {
    llvm.fence seq_cst
    llvm.store %number, %x : i32, !llvm.ptr
  }
  llvm.return
}
func.func @main() -> i32 {
  %w0 = arith.constant 0 : i32
  %null = llvm.mlir.zero : !llvm.ptr
  %outlined = llvm.mlir.addressof @outlined : !llvm.ptr
  llvm.call @__kmpc_fork_call(%null, %w0, %outlined) vararg(!llvm.func<void (ptr, i32, ptr, ...)>)
      : (!llvm.ptr, i32, !llvm.ptr) -> ()
  return %w0 : i32
}
