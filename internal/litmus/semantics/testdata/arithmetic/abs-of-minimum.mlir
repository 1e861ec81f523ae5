// With is_int_min_poison, the least integer has no absolute value.
// Undefined: poison
func.func @main() -> i8 {
  %bm128 = arith.constant -128 : i8
  %r = "llvm.intr.abs"(%bm128) <{is_int_min_poison = true}> : (i8) -> i8
  return %r : i8
}
