// Without private_barrier, the write of a last value races with the making of the copies.
// Race: nothing orders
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
  %w1 = arith.constant 1 : i32
  %w2 = arith.constant 2 : i32
  %w7 = arith.constant 7 : i32
  %x = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w7, %x : i32, !llvm.ptr
  omp.parallel num_threads(%w2 : i32) {
    omp.wsloop schedule(static = %w1 : i32) private(@first %x -> %own : !llvm.ptr) {
      omp.loop_nest (%i) : i32 = (%w1) to (%w2) inclusive step (%w1) {
        func.call @add(%own, %i) : (!llvm.ptr, i32) -> ()
        %is_last = arith.cmpi eq, %i, %w2 : i32
        scf.if %is_last {
          %last = llvm.load %own : !llvm.ptr -> i32
          llvm.store %last, %x : i32, !llvm.ptr
        }
        omp.yield
      }
    }
    omp.terminator
  }
  %x_end = llvm.load %x : !llvm.ptr -> i32
  return %x_end : i32
}
