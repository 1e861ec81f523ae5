// Memory may be freed only once.
// Undefined: after it was freed
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)
func.func @main() -> i32 {
  %c4 = arith.constant 4 : i64
  %w0 = arith.constant 0 : i32
  %x = llvm.call @malloc(%c4) : (i64) -> !llvm.ptr
  llvm.call @free(%x) : (!llvm.ptr) -> ()
  llvm.call @free(%x) : (!llvm.ptr) -> ()
  return %w0 : i32
}
