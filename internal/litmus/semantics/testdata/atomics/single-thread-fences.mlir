// A fence for a single thread orders nothing between threads.
// Race: plain write
func.func @main() -> i32 {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %w7 = arith.constant 7 : i32
  %data = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %data : i32, !llvm.ptr
  %flag = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %flag : i32, !llvm.ptr
  %seen = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %seen : i32, !llvm.ptr
  omp.parallel {
    omp.sections {
      omp.section {
        llvm.store %w7, %data : i32, !llvm.ptr
        llvm.fence syncscope("singlethread") release
        llvm.store %w1, %flag atomic monotonic {alignment = 4} : i32, !llvm.ptr
        omp.terminator
      }
      omp.section {
        %ready = llvm.load %flag atomic monotonic {alignment = 4} : !llvm.ptr -> i32
        llvm.fence syncscope("singlethread") acquire
        %is_ready = arith.cmpi ne, %ready, %w0 : i32
        scf.if %is_ready {
          %value = llvm.load %data : !llvm.ptr -> i32
          llvm.store %value, %seen : i32, !llvm.ptr
        }
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  %seen_end = llvm.load %seen : !llvm.ptr -> i32
  return %seen_end : i32
}
