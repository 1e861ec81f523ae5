// Each case of a switch has its own arguments.
// Outcomes: (20)
func.func @main() -> i32 {
  %wm2 = arith.constant -2 : i32
  %w0 = arith.constant 0 : i32
  %w10 = arith.constant 10 : i32
  %w20 = arith.constant 20 : i32
  llvm.switch %wm2 : i32, ^end(%w0 : i32) [
    1: ^end(%w10 : i32),
    -2: ^end(%w20 : i32)
  ]
^end(%r: i32):
  return %r : i32
}
