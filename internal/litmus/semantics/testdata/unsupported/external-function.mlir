// A function needs a body or a model.
// Unsupported: it calls rand, which the checker does not know
llvm.func @rand() -> i32
func.func @main() -> i32 {
  %r = llvm.call @rand() : () -> i32
  return %r : i32
}
