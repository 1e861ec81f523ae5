// A difference below zero breaks nuw.
// Undefined: main returns a value that is uninitialised, freed or poison
func.func @main() -> i8 {
  %b1 = arith.constant 1 : i8
  %b2 = arith.constant 2 : i8
  %r = llvm.sub %b1, %b2 overflow<nuw> : i8
  return %r : i8
}
