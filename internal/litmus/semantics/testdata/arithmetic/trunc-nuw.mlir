// A truncation with nuw may drop only zeros.
// Undefined: poison
func.func @main() -> i8 {
  %w256 = arith.constant 256 : i32
  %r = llvm.trunc %w256 overflow<nuw> : i32 to i8
  return %r : i8
}
