// A reader spins on a flag, which publishes plain data.
// Outcomes: (42)
func.func @main() -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c42 = arith.constant 42 : i64
  %data = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  llvm.store %c0, %data : i64, !llvm.ptr
  %flag = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  llvm.store %c0, %flag : i64, !llvm.ptr
  %seen = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  %got = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  omp.parallel {
    omp.sections {
      omp.section {
        llvm.store %c42, %data : i64, !llvm.ptr
        omp.atomic.write %flag = %c1 memory_order(release) : !llvm.ptr, i64
        omp.terminator
      }
      omp.section {
        scf.while : () -> () {
          omp.atomic.read %seen = %flag memory_order(acquire) : !llvm.ptr, !llvm.ptr, i64
          %value = llvm.load %seen : !llvm.ptr -> i64
          %unset = arith.cmpi eq, %value, %c0 : i64
          scf.condition(%unset)
        } do {
          scf.yield
        }
        %message = llvm.load %data : !llvm.ptr -> i64
        llvm.store %message, %got : i64, !llvm.ptr
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  %got_end = llvm.load %got : !llvm.ptr -> i64
  return %got_end : i64
}
