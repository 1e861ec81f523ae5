// Every thread gets the value of whichever ran the single.
// Outcomes: (0) (3) (6)
omp.private {type = private} @plain : i32
llvm.func @assign(%to: !llvm.ptr, %from: !llvm.ptr) {
  %value = llvm.load %from : !llvm.ptr -> i32
  llvm.store %value, %to : i32, !llvm.ptr
  llvm.return
}
llvm.func @omp_get_thread_num() -> i32
func.func @main() -> i32 {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %w3 = arith.constant 3 : i32
  %w9 = arith.constant 9 : i32
  %x = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %x : i32, !llvm.ptr
  omp.parallel num_threads(%w3 : i32) private(@plain %x -> %own : !llvm.ptr) {
    omp.single copyprivate(%own -> @assign : !llvm.ptr) {
      %number = llvm.call @omp_get_thread_num() : () -> i32
      llvm.store %number, %own : i32, !llvm.ptr
      omp.terminator
    }
    %value = llvm.load %own : !llvm.ptr -> i32
    llvm.store %w9, %own : i32, !llvm.ptr
    %old = llvm.atomicrmw add %x, %value monotonic : !llvm.ptr, i32
    omp.terminator
  }
  %x_end = llvm.load %x : !llvm.ptr -> i32
  return %x_end : i32
}
