// A thread that does other work beside its task may or may not run the task itself.
// Outcomes: (1)
func.func @main() -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %x = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  llvm.store %c0, %x : i64, !llvm.ptr
  omp.task {
    llvm.store %c1, %x : i64, !llvm.ptr
    omp.terminator
  }
  omp.flush
  %early = llvm.load %x : !llvm.ptr -> i64
  omp.taskwait
  %x_end = llvm.load %x : !llvm.ptr -> i64
  return %x_end : i64
}
