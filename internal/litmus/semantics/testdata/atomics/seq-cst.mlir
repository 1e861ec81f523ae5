// Store buffering with seq_cst, so one read at least sees the other's write.
// Outcomes: (0, 1) (1, 0) (1, 1)
func.func @main() -> (i32, i32) {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %x = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %x : i32, !llvm.ptr
  %y = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %y : i32, !llvm.ptr
  %a = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %a : i32, !llvm.ptr
  %b = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %b : i32, !llvm.ptr
  omp.parallel {
    omp.sections {
      omp.section {
        omp.atomic.write %x = %w1 memory_order(seq_cst) : !llvm.ptr, i32
        omp.atomic.read %a = %y memory_order(seq_cst) : !llvm.ptr, !llvm.ptr, i32
        omp.terminator
      }
      omp.section {
        omp.atomic.write %y = %w1 memory_order(seq_cst) : !llvm.ptr, i32
        omp.atomic.read %b = %x memory_order(seq_cst) : !llvm.ptr, !llvm.ptr, i32
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  %a_end = llvm.load %a : !llvm.ptr -> i32
  %b_end = llvm.load %b : !llvm.ptr -> i32
  return %a_end, %b_end : i32, i32
}
