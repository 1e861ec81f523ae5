// An aggregate of 16 bytes is updated as a whole. Each of three threads makes (b + 1, a) of (a, b).
// Outcomes: (2, 1)
func.func @main() -> (i32, i32) {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %w3 = arith.constant 3 : i32
  %x = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %x : i32, !llvm.ptr
  %y = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %y : i32, !llvm.ptr
  %one = arith.constant 1 : i64
  %pair = llvm.alloca %w1 x !llvm.struct<(i64, i64)> : (i32) -> !llvm.ptr
  %copy = llvm.alloca %w1 x !llvm.struct<(i64, i64)> : (i32) -> !llvm.ptr
  %zeros = llvm.mlir.zero : !llvm.struct<(i64, i64)>
  omp.atomic.write %pair = %zeros : !llvm.ptr, !llvm.struct<(i64, i64)>
  omp.parallel num_threads(%w3 : i32) {
    omp.atomic.update %pair : !llvm.ptr {
    ^bb0(%old: !llvm.struct<(i64, i64)>):
      %a = llvm.extractvalue %old[0] : !llvm.struct<(i64, i64)>
      %b = llvm.extractvalue %old[1] : !llvm.struct<(i64, i64)>
      %next = arith.addi %b, %one : i64
      %half = llvm.insertvalue %next, %old[0] : !llvm.struct<(i64, i64)>
      %new = llvm.insertvalue %a, %half[1] : !llvm.struct<(i64, i64)>
      omp.yield(%new : !llvm.struct<(i64, i64)>)
    }
    omp.terminator
  }
  omp.atomic.read %copy = %pair : !llvm.ptr, !llvm.ptr, !llvm.struct<(i64, i64)>
  %last = llvm.load %copy : !llvm.ptr -> !llvm.struct<(i64, i64)>
  %part0 = llvm.extractvalue %last[0] : !llvm.struct<(i64, i64)>
  %low0 = arith.trunci %part0 : i64 to i32
  llvm.store %low0, %x : i32, !llvm.ptr
  %part1 = llvm.extractvalue %last[1] : !llvm.struct<(i64, i64)>
  %low1 = arith.trunci %part1 : i64 to i32
  llvm.store %low1, %y : i32, !llvm.ptr
  %x_end = llvm.load %x : !llvm.ptr -> i32
  %y_end = llvm.load %y : !llvm.ptr -> i32
  return %x_end, %y_end : i32, i32
}
