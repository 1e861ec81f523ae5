// memset repeats its byte in each cell: 0x01010101.
// Outcomes: (16843009)
func.func @main() -> i32 {
  %b1 = arith.constant 1 : i8
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %w4 = arith.constant 4 : i32
  %x = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w0, %x : i32, !llvm.ptr
  "llvm.intr.memset"(%x, %b1, %w4) <{isVolatile = false}> : (!llvm.ptr, i8, i32) -> ()
  %x_end = llvm.load %x : !llvm.ptr -> i32
  return %x_end : i32
}
