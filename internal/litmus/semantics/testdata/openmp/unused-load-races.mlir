// Before lowering, a load that races is an error even if nothing uses it.
// Race: plain read
func.func @main() -> i32 {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %x = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %x : i32, !llvm.ptr
  omp.parallel {
    omp.sections {
      omp.section {
        llvm.store %w1, %x : i32, !llvm.ptr
        omp.terminator
      }
      omp.section {
        %unused = llvm.load %x : !llvm.ptr -> i32
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  %x_end = llvm.load %x : !llvm.ptr -> i32
  return %x_end : i32
}
