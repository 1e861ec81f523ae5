// A shift that changes the sign breaks nsw.
// Undefined: poison
func.func @main() -> i8 {
  %b1 = arith.constant 1 : i8
  %b64 = arith.constant 64 : i8
  %r = llvm.shl %b64, %b1 overflow<nsw> : i8
  return %r : i8
}
