// A field starts at a multiple of its alignment, and a struct's size is one too.
// Outcomes: (8, 24)
func.func @main() -> (i64, i64) {
  %null = llvm.mlir.zero : !llvm.ptr
  %field = llvm.getelementptr %null[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8, i64, i16)>
  %next = llvm.getelementptr %null[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8, i64, i16)>
  %offset = llvm.ptrtoint %field : !llvm.ptr to i64
  %size = llvm.ptrtoint %next : !llvm.ptr to i64
  return %offset, %size : i64, i64
}
