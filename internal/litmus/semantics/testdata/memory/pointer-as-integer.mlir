// A pointer survives being made an integer.
// Outcomes: (7)
func.func @main() -> i32 {
  %w1 = arith.constant 1 : i32
  %w7 = arith.constant 7 : i32
  %x = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w7, %x : i32, !llvm.ptr
  %bits = llvm.ptrtoint %x : !llvm.ptr to i64
  %same = llvm.inttoptr %bits : i64 to !llvm.ptr
  %same_end = llvm.load %same : !llvm.ptr -> i32
  return %same_end : i32
}
