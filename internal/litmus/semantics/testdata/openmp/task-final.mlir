// The tasks of a final task are not deferred.
// Outcomes: (12)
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
  %w2 = arith.constant 2 : i32
  %x = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %x : i32, !llvm.ptr
  %yes = arith.constant true
  omp.parallel num_threads(%w2 : i32) {
    omp.single {
      omp.task final(%yes) {
        omp.task {
          func.call @append(%x, %w1) : (!llvm.ptr, i32) -> ()
          omp.terminator
        }
        func.call @append(%x, %w2) : (!llvm.ptr, i32) -> ()
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  %x_end = llvm.load %x : !llvm.ptr -> i32
  return %x_end : i32
}
