// At the end of the taskgroup, the original has the part of each task.
// Outcomes: (4)
omp.declare_reduction @sum : i32 init {
^bb0(%original: i32):
  %zero = arith.constant 0 : i32
  omp.yield(%zero : i32)
} combiner {
^bb0(%a: i32, %b: i32):
  %total = arith.addi %a, %b : i32
  omp.yield(%total : i32)
}
func.func @add(%to: !llvm.ptr, %amount: i32) {
  %old = llvm.load %to : !llvm.ptr -> i32
  %new = arith.addi %old, %amount : i32
  llvm.store %new, %to : i32, !llvm.ptr
  return
}
func.func @main() -> i32 {
  %w1 = arith.constant 1 : i32
  %w2 = arith.constant 2 : i32
  %x = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w1, %x : i32, !llvm.ptr
  omp.parallel num_threads(%w2 : i32) {
    omp.single {
      omp.taskgroup task_reduction(@sum %x -> %of_group : !llvm.ptr) {
        omp.task in_reduction(@sum %of_group -> %own : !llvm.ptr) {
          func.call @add(%own, %w1) : (!llvm.ptr, i32) -> ()
          omp.terminator
        }
        omp.task in_reduction(@sum %of_group -> %own : !llvm.ptr) {
          func.call @add(%own, %w2) : (!llvm.ptr, i32) -> ()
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
