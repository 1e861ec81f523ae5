// An exact shift may not drop a set bit.
// Undefined: poison
func.func @main() -> i8 {
  %b1 = arith.constant 1 : i8
  %b3 = arith.constant 3 : i8
  %r = llvm.lshr exact %b3, %b1 : i8
  return %r : i8
}
