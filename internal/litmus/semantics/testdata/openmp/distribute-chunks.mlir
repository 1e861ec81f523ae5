// Chunks go to the teams in turn, so the second of two teams has the iterations 3, 4 and 7.
// Outcomes: (347)
// Appends a decimal digit to a number in memory.
func.func @append(%to: !llvm.ptr, %digit: i32) {
  %ten = arith.constant 10 : i32
  %old = llvm.load %to : !llvm.ptr -> i32
  %shifted = arith.muli %old, %ten : i32
  %new = arith.addi %shifted, %digit : i32
  llvm.store %new, %to : i32, !llvm.ptr
  return
}
llvm.func @omp_get_team_num() -> i32
func.func @main() -> i32 {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %w2 = arith.constant 2 : i32
  %w7 = arith.constant 7 : i32
  %x = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %x : i32, !llvm.ptr
  omp.teams num_teams(to %w2 : i32) {
    omp.distribute dist_schedule_static dist_schedule_chunk_size(%w2 : i32) {
      omp.loop_nest (%i) : i32 = (%w1) to (%w7) inclusive step (%w1) {
        %number = llvm.call @omp_get_team_num() : () -> i32
        %is_second = arith.cmpi eq, %number, %w1 : i32
        scf.if %is_second {
          func.call @append(%x, %i) : (!llvm.ptr, i32) -> ()
        }
        omp.yield
      }
    }
    omp.terminator
  }
  %x_end = llvm.load %x : !llvm.ptr -> i32
  return %x_end : i32
}
