// A loop waits for a flag that nothing sets.
// Deadlock: no execution ends
func.func @main() -> i32 {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %flag = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %flag : i32, !llvm.ptr
  cf.br ^spin
^spin:
  %seen = llvm.load %flag atomic acquire {alignment = 4} : !llvm.ptr -> i32
  %unset = arith.cmpi eq, %seen, %w0 : i32
  cf.cond_br %unset, ^spin, ^end
^end:
  return %seen : i32
}
