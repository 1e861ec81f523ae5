// 2^60 + 2^36 + 1 rounds up to 0x5D800001. By way of a double it would round down.
// Outcomes: (1568669697)
func.func @main() -> f32 {
  %x = arith.constant 0x1000001000000001 : i64
  %r = arith.sitofp %x : i64 to f32
  return %r : f32
}
