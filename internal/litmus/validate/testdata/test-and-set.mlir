// A test-and-set lock guards a plain counter.
// Outcomes: (2)
func.func @main() -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %w2 = arith.constant 2 : i32
  %lock = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  llvm.store %c0, %lock : i64, !llvm.ptr
  %count = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  llvm.store %c0, %count : i64, !llvm.ptr
  omp.parallel num_threads(%w2 : i32) {
    scf.while : () -> () {
      %was = llvm.atomicrmw xchg %lock, %c1 acquire : !llvm.ptr, i64
      %held = arith.cmpi ne, %was, %c0 : i64
      scf.condition(%held)
    } do {
      scf.yield
    }
    %count_old = llvm.load %count : !llvm.ptr -> i64
    %count_new = arith.addi %count_old, %c1 : i64
    llvm.store %count_new, %count : i64, !llvm.ptr
    omp.atomic.write %lock = %c0 memory_order(release) : !llvm.ptr, i64
    omp.terminator
  }
  %count_end = llvm.load %count : !llvm.ptr -> i64
  return %count_end : i64
}
