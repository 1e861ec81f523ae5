// A flag that holds changes nothing.
// Outcomes: (2, 3, 1, -1, 2)
func.func @main() -> (i8, i8, i32, i8, i8) {
  %b1 = arith.constant 1 : i8
  %b2 = arith.constant 2 : i8
  %b4 = arith.constant 4 : i8
  %wm1 = arith.constant -1 : i32
  %shifted = llvm.lshr exact %b4, %b1 : i8
  %joined = llvm.or disjoint %b2, %b1 : i8
  %wider = llvm.zext nneg %b1 : i8 to i32
  %narrower = llvm.trunc %wm1 overflow<nsw> : i32 to i8
  %quotient = llvm.sdiv exact %b4, %b2 : i8
  return %shifted, %joined, %wider, %narrower, %quotient : i8, i8, i32, i8, i8
}
