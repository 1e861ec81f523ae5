// Each predicate, of -1 and 1.
// Outcomes: (0, 1, 1, 1, 0, 0, 0, 0, 1, 1)
func.func @main() -> (i1, i1, i1, i1, i1, i1, i1, i1, i1, i1) {
  %bm1 = arith.constant -1 : i8
  %b1 = arith.constant 1 : i8
  %eq = llvm.icmp "eq" %bm1, %b1 : i8
  %ne = llvm.icmp "ne" %bm1, %b1 : i8
  %slt = llvm.icmp "slt" %bm1, %b1 : i8
  %sle = llvm.icmp "sle" %bm1, %b1 : i8
  %sgt = llvm.icmp "sgt" %bm1, %b1 : i8
  %sge = llvm.icmp "sge" %bm1, %b1 : i8
  %ult = llvm.icmp "ult" %bm1, %b1 : i8
  %ule = llvm.icmp "ule" %bm1, %b1 : i8
  %ugt = llvm.icmp "ugt" %bm1, %b1 : i8
  %uge = llvm.icmp "uge" %bm1, %b1 : i8
  return %eq, %ne, %slt, %sle, %sgt, %sge, %ult, %ule, %ugt, %uge : i1, i1, i1, i1, i1, i1, i1, i1, i1, i1
}
