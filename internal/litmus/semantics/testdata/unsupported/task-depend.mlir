// Dependences between tasks are not modelled.
// Unsupported: omp.task has the attribute depend_kinds
func.func @main() -> i32 {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %x = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %x : i32, !llvm.ptr
  omp.task depend(taskdependout -> %x : !llvm.ptr) {
    omp.terminator
  }
  omp.taskwait
  %x_end = llvm.load %x : !llvm.ptr -> i32
  return %x_end : i32
}
