// To free null does nothing, however often.
// Outcomes: (0)
llvm.func @free(!llvm.ptr)
func.func @main() -> i32 {
  %w0 = arith.constant 0 : i32
  %null = llvm.mlir.zero : !llvm.ptr
  llvm.call @free(%null) : (!llvm.ptr) -> ()
  llvm.call @free(%null) : (!llvm.ptr) -> ()
  return %w0 : i32
}
