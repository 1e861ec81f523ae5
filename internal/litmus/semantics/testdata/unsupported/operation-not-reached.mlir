// An operation without a rule does no harm where no thread comes to it.
// Outcomes: (1)
func.func @main() -> i32 {
  %w1 = arith.constant 1 : i32
  %false = arith.constant false
  scf.if %false {
    %unused = math.ctlz %w1 : i32
  }
  return %w1 : i32
}
