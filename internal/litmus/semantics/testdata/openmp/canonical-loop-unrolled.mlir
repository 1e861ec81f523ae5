// A canonical loop counts from zero, and unrolling changes nothing.
// Outcomes: (7012)
// Appends a decimal digit to a number in memory.
func.func @append(%to: !llvm.ptr, %digit: i32) {
  %ten = arith.constant 10 : i32
  %old = llvm.load %to : !llvm.ptr -> i32
  %shifted = arith.muli %old, %ten : i32
  %new = arith.addi %shifted, %digit : i32
  llvm.store %new, %to : i32, !llvm.ptr
  return
}
func.func @main() -> i32 {
  %w1 = arith.constant 1 : i32
  %w3 = arith.constant 3 : i32
  %w7 = arith.constant 7 : i32
  %x = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w7, %x : i32, !llvm.ptr
  %loop = omp.new_cli
  omp.canonical_loop(%loop) %i : i32 in range(%w3) {
    func.call @append(%x, %i) : (!llvm.ptr, i32) -> ()
    omp.terminator
  }
  omp.unroll_heuristic(%loop)
  %x_end = llvm.load %x : !llvm.ptr -> i32
  return %x_end : i32
}
