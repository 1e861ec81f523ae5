// Two tasks run in either order, and the group waits for both.
// Outcomes: (1) (2)
func.func @main() -> i32 {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %w2 = arith.constant 2 : i32
  %x = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %x : i32, !llvm.ptr
  omp.parallel num_threads(%w2 : i32) {
    omp.single {
      omp.taskgroup {
        omp.task {
          omp.atomic.write %x = %w1 : !llvm.ptr, i32
          omp.terminator
        }
        omp.task {
          omp.atomic.write %x = %w2 : !llvm.ptr, i32
          omp.terminator
        }
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  %x_end = llvm.load %x : !llvm.ptr -> i32
  return %x_end : i32
}
