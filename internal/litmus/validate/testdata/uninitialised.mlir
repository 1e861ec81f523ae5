// Nothing writes the cell that is returned.
// No verdict: main returns a value that is uninitialised
func.func @main() -> i64 {
  %c1 = arith.constant 1 : i64
  %x = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  %x_end = llvm.load %x : !llvm.ptr -> i64
  return %x_end : i64
}
