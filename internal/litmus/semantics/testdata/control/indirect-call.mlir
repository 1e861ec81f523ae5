// A function may be called through its address.
// Outcomes: (6)
llvm.func @double(%x: i32) -> i32 {
  %r = llvm.add %x, %x : i32
  llvm.return %r : i32
}
func.func @main() -> i32 {
  %w3 = arith.constant 3 : i32
  %f = llvm.mlir.addressof @double : !llvm.ptr
  %r = llvm.call %f(%w3) : !llvm.ptr, (i32) -> i32
  return %r : i32
}
