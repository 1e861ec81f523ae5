// Memory from calloc is zero, up to its end.
// Outcomes: (0)
llvm.func @calloc(i64, i64) -> !llvm.ptr
func.func @main() -> i32 {
  %c2 = arith.constant 2 : i64
  %c4 = arith.constant 4 : i64
  %array = llvm.call @calloc(%c2, %c4) : (i64, i64) -> !llvm.ptr
  %last = llvm.getelementptr %array[1] : (!llvm.ptr) -> !llvm.ptr, i32
  %last_end = llvm.load %last : !llvm.ptr -> i32
  return %last_end : i32
}
