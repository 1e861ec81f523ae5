// LLVM's closed form of a sum needs 65 bits: (2^63 * 2) >> 60.
// Outcomes: (16)
func.func @main() -> i64 {
  %top = arith.constant 0x8000000000000000 : i64
  %two = llvm.mlir.constant(2 : i65) : i65
  %sixty = llvm.mlir.constant(60 : i65) : i65
  %wide = llvm.zext %top : i64 to i65
  %product = llvm.mul %wide, %two : i65
  %shifted = llvm.lshr %product, %sixty : i65
  %r = llvm.trunc %shifted : i65 to i64
  return %r : i64
}
