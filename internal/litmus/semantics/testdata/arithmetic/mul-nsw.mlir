// 64 * 2 does not fit a signed byte.
// Undefined: poison
func.func @main() -> i8 {
  %b2 = arith.constant 2 : i8
  %b64 = arith.constant 64 : i8
  %r = llvm.mul %b64, %b2 overflow<nsw> : i8
  return %r : i8
}
