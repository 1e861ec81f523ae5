// A frozen value is not poison.
// Outcomes: (0)
func.func @main() -> i32 {
  %p = llvm.mlir.poison : i32
  %frozen = llvm.freeze %p : i32
  %r = llvm.sub %frozen, %frozen : i32
  return %r : i32
}
