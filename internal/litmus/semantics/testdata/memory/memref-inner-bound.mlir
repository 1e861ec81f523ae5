// Each index has its own bound, even where the address is in the allocation.
// Undefined: the index 2 is outside a dimension of 2
func.func @main() -> i32 {
  %i0 = arith.constant 0 : index
  %i2 = arith.constant 2 : index
  %w0 = arith.constant 0 : i32
  %w7 = arith.constant 7 : i32
  %m = memref.alloca() : memref<2x2xi32>
  memref.store %w7, %m[%i0, %i2] : memref<2x2xi32>
  return %w0 : i32
}
