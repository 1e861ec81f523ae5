// A load from null is undefined.
// Undefined: outside a null pointer
func.func @main() -> i32 {
  %null = llvm.mlir.zero : !llvm.ptr
  %null_end = llvm.load %null : !llvm.ptr -> i32
  return %null_end : i32
}
