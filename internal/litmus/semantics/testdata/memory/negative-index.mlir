// The index of a getelementptr is signed.
// Outcomes: (7)
func.func @main() -> i32 {
  %bm1 = arith.constant -1 : i8
  %w2 = arith.constant 2 : i32
  %w7 = arith.constant 7 : i32
  %array = llvm.alloca %w2 x i32 : (i32) -> !llvm.ptr
  %second = llvm.getelementptr %array[1] : (!llvm.ptr) -> !llvm.ptr, i32
  %first = llvm.getelementptr %second[%bm1] : (!llvm.ptr, i8) -> !llvm.ptr, i32
  llvm.store %w7, %first : i32, !llvm.ptr
  %array_end = llvm.load %array : !llvm.ptr -> i32
  return %array_end : i32
}
