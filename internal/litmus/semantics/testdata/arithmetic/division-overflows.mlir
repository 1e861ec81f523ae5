// The least integer divided by -1 is undefined at once, and not poison.
// Undefined: a division is by zero, or overflows
func.func @main() -> i8 {
  %bm128 = arith.constant -128 : i8
  %bm1 = arith.constant -1 : i8
  %b0 = arith.constant 0 : i8
  %unused = arith.divsi %bm128, %bm1 : i8
  return %b0 : i8
}
