// An operation without a rule stops the thread that comes to it.
// Unsupported: the operation math.ctlz is not supported
func.func @main() -> i32 {
  %w1 = arith.constant 1 : i32
  %r = math.ctlz %w1 : i32
  return %r : i32
}
