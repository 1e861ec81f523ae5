// A memref has the default layout.
// Unsupported: a memref with a layout or a memory space
func.func @main() -> i32 {
  %w0 = arith.constant 0 : i32
  %m = memref.alloca() : memref<2xi32, strided<[2]>>
  return %w0 : i32
}
