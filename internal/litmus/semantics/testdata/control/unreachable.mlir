// To come to llvm.unreachable is undefined.
// Undefined: llvm.unreachable
func.func @main() -> i32 {
  %w0 = arith.constant 0 : i32
  %true = arith.constant true
  cf.cond_br %true, ^never, ^end
^never:
  llvm.unreachable
^end:
  return %w0 : i32
}
