// Conversions that saturate, as Fortran's INT does: in range, above, below, of NaN, and unsigned.
// Outcomes: (-3, 127, -128, 0, -1, 0)
func.func @main() -> (i8, i8, i8, i8, i8, i8) {
  %small = arith.constant -3.9 : f64
  %high = arith.constant 1.0e30 : f64
  %low = arith.constant -129.0 : f64
  %nan = arith.constant 0x7FF8000000000000 : f64
  %0 = llvm.call_intrinsic "llvm.fptosi.sat"(%small) : (f64) -> i8
  %1 = llvm.call_intrinsic "llvm.fptosi.sat"(%high) : (f64) -> i8
  %2 = llvm.call_intrinsic "llvm.fptosi.sat"(%low) : (f64) -> i8
  %3 = llvm.call_intrinsic "llvm.fptosi.sat"(%nan) : (f64) -> i8
  %4 = llvm.call_intrinsic "llvm.fptoui.sat"(%high) : (f64) -> i8
  %5 = llvm.call_intrinsic "llvm.fptoui.sat"(%small) : (f64) -> i8
  return %0, %1, %2, %3, %4, %5 : i8, i8, i8, i8, i8, i8
}
