// After a loop with no iteration, a linear variable has no specified value.
// Unsupported: has no iteration
func.func @add(%to: !llvm.ptr, %amount: i32) {
  %old = llvm.load %to : !llvm.ptr -> i32
  %new = arith.addi %old, %amount : i32
  llvm.store %new, %to : i32, !llvm.ptr
  return
}
func.func @main() -> (i32, i32) {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %w3 = arith.constant 3 : i32
  %x = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w1, %x : i32, !llvm.ptr
  %y = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %y : i32, !llvm.ptr
  omp.simd linear(%x = %w3 : !llvm.ptr) {
    omp.loop_nest (%i) : i32 = (%w1) to (%w0) inclusive step (%w1) {
      %position = llvm.load %x : !llvm.ptr -> i32
      %old = llvm.atomicrmw add %y, %position monotonic : !llvm.ptr, i32
      func.call @add(%x, %w3) : (!llvm.ptr, i32) -> ()
      omp.yield
    }
  } {linear_var_types = [i32]}
  %x_end = llvm.load %x : !llvm.ptr -> i32
  %y_end = llvm.load %y : !llvm.ptr -> i32
  return %x_end, %y_end : i32, i32
}
