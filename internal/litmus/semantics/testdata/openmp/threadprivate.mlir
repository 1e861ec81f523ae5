// Each thread has a copy, which lasts from one region to the next. The primary thread's is the original.
// Outcomes: (5, 11)
func.func @add(%to: !llvm.ptr, %amount: i32) {
  %old = llvm.load %to : !llvm.ptr -> i32
  %new = arith.addi %old, %amount : i32
  llvm.store %new, %to : i32, !llvm.ptr
  return
}
llvm.func @omp_get_thread_num() -> i32
llvm.mlir.global internal @variable(5 : i32) : i32
func.func @main() -> (i32, i32) {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %w2 = arith.constant 2 : i32
  %y = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %y : i32, !llvm.ptr
  %x = llvm.mlir.addressof @variable : !llvm.ptr
  omp.parallel num_threads(%w2 : i32) {
    %own = omp.threadprivate %x : !llvm.ptr -> !llvm.ptr
    %number = llvm.call @omp_get_thread_num() : () -> i32
    func.call @add(%own, %number) : (!llvm.ptr, i32) -> ()
    omp.terminator
  }
  omp.parallel num_threads(%w2 : i32) {
    %own = omp.threadprivate %x : !llvm.ptr -> !llvm.ptr
    %value = llvm.load %own : !llvm.ptr -> i32
    %old = llvm.atomicrmw add %y, %value monotonic : !llvm.ptr, i32
    omp.terminator
  }
  %x_end = llvm.load %x : !llvm.ptr -> i32
  %y_end = llvm.load %y : !llvm.ptr -> i32
  return %x_end, %y_end : i32, i32
}
