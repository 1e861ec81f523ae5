// nneg makes poison of a negative operand.
// Undefined: poison
func.func @main() -> i32 {
  %bm1 = arith.constant -1 : i8
  %r = llvm.zext nneg %bm1 : i8 to i32
  return %r : i32
}
