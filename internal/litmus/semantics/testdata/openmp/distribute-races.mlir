// Any team may get an iteration.
// Race: nothing orders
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
  %x = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %x : i32, !llvm.ptr
  omp.teams num_teams(to %w2 : i32) {
    omp.distribute {
      omp.loop_nest (%i) : i32 = (%w1) to (%w2) inclusive step (%w1) {
        func.call @add(%x, %i) : (!llvm.ptr, i32) -> ()
        omp.yield
      }
    }
    omp.terminator
  }
  %x_end = llvm.load %x : !llvm.ptr -> i32
  return %x_end : i32
}
