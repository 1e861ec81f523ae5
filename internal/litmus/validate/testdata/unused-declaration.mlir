// Nothing that main can reach asks which thread runs the task.
// Outcomes: (1)
func.func private @omp_get_thread_num() -> i32
func.func @unused() -> i32 {
  %number = func.call @omp_get_thread_num() : () -> i32
  return %number : i32
}
func.func @main() -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c2 = arith.constant 2 : i64
  %x = llvm.alloca %c2 x i64 : (i64) -> !llvm.ptr
  llvm.store %c0, %x : i64, !llvm.ptr
  omp.task {
    llvm.store %c1, %x : i64, !llvm.ptr
    omp.terminator
  }
  omp.taskwait
  %result = llvm.load %x : !llvm.ptr -> i64
  return %result : i64
}
