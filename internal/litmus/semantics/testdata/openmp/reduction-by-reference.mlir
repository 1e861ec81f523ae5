// The regions of a reduction by reference take addresses. Each copy is cleaned up once, after it is merged.
// Outcomes: (11, 2)
func.func @add(%to: !llvm.ptr, %amount: i32) {
  %old = llvm.load %to : !llvm.ptr -> i32
  %new = arith.addi %old, %amount : i32
  llvm.store %new, %to : i32, !llvm.ptr
  return
}
llvm.mlir.global @cleanups(0 : i32) : i32
omp.declare_reduction @counted : !llvm.ptr alloc {
  %one = arith.constant 1 : i32
  %own = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  omp.yield(%own : !llvm.ptr)
} init {
^bb0(%original: !llvm.ptr, %own: !llvm.ptr):
  %zero = arith.constant 0 : i32
  llvm.store %zero, %own : i32, !llvm.ptr
  omp.yield(%own : !llvm.ptr)
} combiner {
^bb0(%total: !llvm.ptr, %own: !llvm.ptr):
  %amount = llvm.load %own : !llvm.ptr -> i32
  func.call @add(%total, %amount) : (!llvm.ptr, i32) -> ()
  omp.yield(%total : !llvm.ptr)
} cleanup {
^bb0(%own: !llvm.ptr):
  %one = arith.constant 1 : i32
  llvm.store %one, %own : i32, !llvm.ptr
  %cleanups = llvm.mlir.addressof @cleanups : !llvm.ptr
  %old = llvm.atomicrmw add %cleanups, %one monotonic : !llvm.ptr, i32
  omp.yield
}
func.func @main() -> (i32, i32) {
  %w1 = arith.constant 1 : i32
  %w2 = arith.constant 2 : i32
  %w3 = arith.constant 3 : i32
  %w5 = arith.constant 5 : i32
  %x = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w5, %x : i32, !llvm.ptr
  omp.parallel num_threads(%w2 : i32) {
    omp.wsloop reduction(byref @counted %x -> %own : !llvm.ptr) {
      omp.loop_nest (%i) : i32 = (%w1) to (%w3) inclusive step (%w1) {
        func.call @add(%own, %i) : (!llvm.ptr, i32) -> ()
        omp.yield
      }
    }
    omp.terminator
  }
  %cleanups = llvm.mlir.addressof @cleanups : !llvm.ptr
  %x_end = llvm.load %x : !llvm.ptr -> i32
  %cleanups_end = llvm.load %cleanups : !llvm.ptr -> i32
  return %x_end, %cleanups_end : i32, i32
}
