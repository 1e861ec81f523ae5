// Ordered regions run in the order of their iterations.
// Outcomes: (123)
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
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %w3 = arith.constant 3 : i32
  %x = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %x : i32, !llvm.ptr
  omp.parallel num_threads(%w3 : i32) {
    omp.wsloop schedule(dynamic) ordered(0) {
      omp.loop_nest (%i) : i32 = (%w1) to (%w3) inclusive step (%w1) {
        omp.ordered.region {
          func.call @append(%x, %i) : (!llvm.ptr, i32) -> ()
          omp.terminator
        }
        omp.yield
      }
    }
    omp.terminator
  }
  %x_end = llvm.load %x : !llvm.ptr -> i32
  return %x_end : i32
}
