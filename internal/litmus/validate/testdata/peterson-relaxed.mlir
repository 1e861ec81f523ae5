// With relaxed atomics, Peterson's lock orders nothing.
// No verdict: a data race
func.func @main() -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %wants0 = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  llvm.store %c0, %wants0 : i64, !llvm.ptr
  %wants1 = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  llvm.store %c0, %wants1 : i64, !llvm.ptr
  %turn = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  llvm.store %c0, %turn : i64, !llvm.ptr
  %count = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  llvm.store %c0, %count : i64, !llvm.ptr
  omp.parallel {
    omp.sections {
      omp.section {
        omp.atomic.write %wants0 = %c1 memory_order(relaxed) : !llvm.ptr, i64
        omp.atomic.write %turn = %c1 memory_order(relaxed) : !llvm.ptr, i64
        scf.while : () -> () {
          %other = llvm.load %wants1 atomic monotonic {alignment = 8 : i64} : !llvm.ptr -> i64
          %whose = llvm.load %turn atomic monotonic {alignment = 8 : i64} : !llvm.ptr -> i64
          %contended = arith.cmpi eq, %other, %c1 : i64
          %yields = arith.cmpi eq, %whose, %c1 : i64
          %waits = arith.andi %contended, %yields : i1
          scf.condition(%waits)
        } do {
          scf.yield
        }
        %count_old = llvm.load %count : !llvm.ptr -> i64
        %count_new = arith.addi %count_old, %c1 : i64
        llvm.store %count_new, %count : i64, !llvm.ptr
        omp.atomic.write %wants0 = %c0 memory_order(relaxed) : !llvm.ptr, i64
        omp.terminator
      }
      omp.section {
        omp.atomic.write %wants1 = %c1 memory_order(relaxed) : !llvm.ptr, i64
        omp.atomic.write %turn = %c0 memory_order(relaxed) : !llvm.ptr, i64
        scf.while : () -> () {
          %other = llvm.load %wants0 atomic monotonic {alignment = 8 : i64} : !llvm.ptr -> i64
          %whose = llvm.load %turn atomic monotonic {alignment = 8 : i64} : !llvm.ptr -> i64
          %contended = arith.cmpi eq, %other, %c1 : i64
          %yields = arith.cmpi eq, %whose, %c0 : i64
          %waits = arith.andi %contended, %yields : i1
          scf.condition(%waits)
        } do {
          scf.yield
        }
        %count_old = llvm.load %count : !llvm.ptr -> i64
        %count_new = arith.addi %count_old, %c1 : i64
        llvm.store %count_new, %count : i64, !llvm.ptr
        omp.atomic.write %wants1 = %c0 memory_order(relaxed) : !llvm.ptr, i64
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  %count_end = llvm.load %count : !llvm.ptr -> i64
  return %count_end : i64
}
