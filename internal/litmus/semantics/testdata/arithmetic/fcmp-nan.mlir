// Only the unordered predicates hold of a NaN.
// Outcomes: (0, 0, 0, 1, 1, 1)
func.func @main() -> (i1, i1, i1, i1, i1, i1) {
  %nan = arith.constant 0x7FC00000 : f32
  %oeq = llvm.fcmp "oeq" %nan, %nan : f32
  %one = llvm.fcmp "one" %nan, %nan : f32
  %ord = llvm.fcmp "ord" %nan, %nan : f32
  %ueq = llvm.fcmp "ueq" %nan, %nan : f32
  %une = llvm.fcmp "une" %nan, %nan : f32
  %uno = llvm.fcmp "uno" %nan, %nan : f32
  return %oeq, %one, %ord, %ueq, %une, %uno : i1, i1, i1, i1, i1, i1
}
