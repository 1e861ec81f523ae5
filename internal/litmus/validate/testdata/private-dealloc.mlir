// A private copy ends with its dealloc region, here once in each of two threads.
// Outcomes: (2)
llvm.mlir.global internal @ended(0 : i64) : i64
omp.private {type = private} @counted : i64 dealloc {
^bb0(%own: !llvm.ptr):
  %one = llvm.mlir.constant(1 : i64) : i64
  %ended = llvm.mlir.addressof @ended : !llvm.ptr
  %before = llvm.atomicrmw add %ended, %one monotonic : !llvm.ptr, i64
  omp.yield
}
func.func @main() -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c2 = arith.constant 2 : i64
  %x = llvm.alloca %c2 x i64 : (i64) -> !llvm.ptr
  llvm.store %c0, %x : i64, !llvm.ptr
  %threads = arith.constant 2 : i32
  omp.parallel num_threads(%threads : i32) private(@counted %x -> %own : !llvm.ptr) {
    omp.flush
    omp.terminator
  }
  %ended = llvm.mlir.addressof @ended : !llvm.ptr
  %count = llvm.load %ended : !llvm.ptr -> i64
  llvm.store %count, %x : i64, !llvm.ptr
  %result = llvm.load %x : !llvm.ptr -> i64
  return %result : i64
}
