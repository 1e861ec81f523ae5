// Memory from malloc is uninitialised.
// Undefined: main returns a value that is uninitialised
llvm.func @malloc(i64) -> !llvm.ptr
func.func @main() -> i32 {
  %c4 = arith.constant 4 : i64
  %x = llvm.call @malloc(%c4) : (i64) -> !llvm.ptr
  %x_end = llvm.load %x : !llvm.ptr -> i32
  return %x_end : i32
}
