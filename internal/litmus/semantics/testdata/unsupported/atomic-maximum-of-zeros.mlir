// Unsupported: maxnum and minnum may give either of 0 and -0
func.func @main() -> f32 {
  %w1 = arith.constant 1 : i32
  %zero = arith.constant 0.0 : f32
  %negative = arith.constant -0.0 : f32
  %x = llvm.alloca %w1 x f32 : (i32) -> !llvm.ptr
  llvm.store %zero, %x : f32, !llvm.ptr
  %old = llvm.atomicrmw fmax %x, %negative monotonic : !llvm.ptr, f32
  return %old : f32
}
