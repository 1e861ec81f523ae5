// 0.1 * 0.1 is not exact, so it matters whether the sum is fused.
// Unsupported: may or may not round its product
func.func @main() -> f64 {
  %tenth = arith.constant 0.1 : f64
  %r = llvm.intr.fmuladd(%tenth, %tenth, %tenth) : (f64, f64, f64) -> f64
  return %r : f64
}
