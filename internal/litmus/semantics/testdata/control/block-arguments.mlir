// A branch passes all its arguments at once, so a loop can swap two.
// Outcomes: (2, 1)
func.func @main() -> (i32, i32) {
  %w1 = arith.constant 1 : i32
  %w2 = arith.constant 2 : i32
  %true = arith.constant true
  %false = arith.constant false
  cf.br ^loop(%w1, %w2, %true : i32, i32, i1)
^loop(%a: i32, %b: i32, %again: i1):
  cf.cond_br %again, ^loop(%b, %a, %false : i32, i32, i1), ^end
^end:
  return %a, %b : i32, i32
}
