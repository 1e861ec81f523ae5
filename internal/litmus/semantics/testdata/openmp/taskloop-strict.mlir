// This counts the tasks. All but the last have exactly two of the five iterations.
// Outcomes: (3)
omp.declare_reduction @sum : i32 init {
^bb0(%original: i32):
  %zero = arith.constant 0 : i32
  omp.yield(%zero : i32)
} combiner {
^bb0(%a: i32, %b: i32):
  %total = arith.addi %a, %b : i32
  omp.yield(%total : i32)
}
omp.private {type = firstprivate} @first : i32 copy {
^bb0(%original: !llvm.ptr, %own: !llvm.ptr):
  %value = llvm.load %original : !llvm.ptr -> i32
  llvm.store %value, %own : i32, !llvm.ptr
  omp.yield(%own : !llvm.ptr)
}
func.func @add(%to: !llvm.ptr, %amount: i32) {
  %old = llvm.load %to : !llvm.ptr -> i32
  %new = arith.addi %old, %amount : i32
  llvm.store %new, %to : i32, !llvm.ptr
  return
}
func.func @main() -> i32 {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %w2 = arith.constant 2 : i32
  %w5 = arith.constant 5 : i32
  %x = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %x : i32, !llvm.ptr
  %y = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %y : i32, !llvm.ptr
  omp.parallel num_threads(%w2 : i32) {
    omp.single {
      omp.taskloop grainsize(strict, %w2 : i32) private(@first %y -> %count : !llvm.ptr) reduction(@sum %x -> %own : !llvm.ptr) {
        omp.loop_nest (%i) : i32 = (%w1) to (%w5) inclusive step (%w1) {
          func.call @add(%count, %w1) : (!llvm.ptr, i32) -> ()
          %so_far = llvm.load %count : !llvm.ptr -> i32
          %is_first = arith.cmpi eq, %so_far, %w1 : i32
          scf.if %is_first {
            func.call @add(%own, %w1) : (!llvm.ptr, i32) -> ()
          }
          omp.yield
        }
      }
      omp.terminator
    }
    omp.terminator
  }
  %x_end = llvm.load %x : !llvm.ptr -> i32
  return %x_end : i32
}
