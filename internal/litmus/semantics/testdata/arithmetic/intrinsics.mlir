// Integer intrinsics of -1, which is 255 unsigned, and 2.
// Outcomes: (8, 0, -1, 2)
func.func @main() -> (i8, i8, i8, i8) {
  %bm1 = arith.constant -1 : i8
  %b2 = arith.constant 2 : i8
  %ones = llvm.intr.ctpop(%bm1) : (i8) -> i8
  %saturated = llvm.intr.usub.sat(%b2, %bm1) : (i8, i8) -> i8
  %unsigned = llvm.intr.umax(%b2, %bm1) : (i8, i8) -> i8
  %signed = llvm.intr.smax(%b2, %bm1) : (i8, i8) -> i8
  return %ones, %saturated, %unsigned, %signed : i8, i8, i8, i8
}
