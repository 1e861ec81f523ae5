// Each member of an aggregate is poison or not by itself.
// Outcomes: (7)
func.func @main() -> i32 {
  %w7 = arith.constant 7 : i32
  %p = llvm.mlir.poison : !llvm.struct<(i32, i32)>
  %half = llvm.insertvalue %w7, %p[1] : !llvm.struct<(i32, i32)>
  %r = llvm.extractvalue %half[1] : !llvm.struct<(i32, i32)>
  return %r : i32
}
