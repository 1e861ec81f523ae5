// The operands of a disjoint or may share no bit.
// Undefined: poison
func.func @main() -> i8 {
  %b1 = arith.constant 1 : i8
  %b3 = arith.constant 3 : i8
  %r = llvm.or disjoint %b3, %b1 : i8
  return %r : i8
}
