// nsw ignores an unsigned wrap, and nuw a signed one.
// Outcomes: (0, -128)
func.func @main() -> (i8, i8) {
  %bm1 = arith.constant -1 : i8
  %b1 = arith.constant 1 : i8
  %b127 = arith.constant 127 : i8
  %r = llvm.add %bm1, %b1 overflow<nsw> : i8
  %s = llvm.add %b127, %b1 overflow<nuw> : i8
  return %r, %s : i8, i8
}
