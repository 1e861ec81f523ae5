// A nest of 2 by 3 has a whole tile of 2 by 2, and then part of one.
// Outcomes: (1101, 10122)
// Appends a decimal digit to a number in memory.
func.func @append(%to: !llvm.ptr, %digit: i32) {
  %ten = arith.constant 10 : i32
  %old = llvm.load %to : !llvm.ptr -> i32
  %shifted = arith.muli %old, %ten : i32
  %new = arith.addi %shifted, %digit : i32
  llvm.store %new, %to : i32, !llvm.ptr
  return
}
func.func @main() -> (i32, i32) {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %w2 = arith.constant 2 : i32
  %w3 = arith.constant 3 : i32
  %x = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %x : i32, !llvm.ptr
  %y = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %y : i32, !llvm.ptr
  %rows = omp.new_cli
  %columns = omp.new_cli
  omp.canonical_loop(%rows) %i : i32 in range(%w2) {
    omp.canonical_loop(%columns) %j : i32 in range(%w3) {
      func.call @append(%x, %i) : (!llvm.ptr, i32) -> ()
      func.call @append(%y, %j) : (!llvm.ptr, i32) -> ()
      omp.terminator
    }
    omp.terminator
  }
  omp.tile <- (%rows, %columns) sizes(%w2, %w2 : i32, i32)
  %x_end = llvm.load %x : !llvm.ptr -> i32
  %y_end = llvm.load %y : !llvm.ptr -> i32
  return %x_end, %y_end : i32, i32
}
