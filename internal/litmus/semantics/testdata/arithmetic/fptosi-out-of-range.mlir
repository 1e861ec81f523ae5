// 128.0 is no signed byte.
// Undefined: poison
func.func @main() -> i8 {
  %x = arith.constant 128.0 : f32
  %r = arith.fptosi %x : f32 to i8
  return %r : i8
}
