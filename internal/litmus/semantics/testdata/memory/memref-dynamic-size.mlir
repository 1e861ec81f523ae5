// A dynamic size gives the stride of the dimension before it.
// Outcomes: (3, 7)
func.func @main() -> (index, i32) {
  %i0 = arith.constant 0 : index
  %i1 = arith.constant 1 : index
  %i2 = arith.constant 2 : index
  %i3 = arith.constant 3 : index
  %w7 = arith.constant 7 : i32
  %w8 = arith.constant 8 : i32
  %w9 = arith.constant 9 : i32
  %m = memref.alloca(%i3) : memref<2x?xi32>
  memref.store %w7, %m[%i0, %i2] : memref<2x?xi32>
  memref.store %w8, %m[%i1, %i0] : memref<2x?xi32>
  memref.store %w9, %m[%i1, %i1] : memref<2x?xi32>
  %size = memref.dim %m, %i1 : memref<2x?xi32>
  %r = memref.load %m[%i0, %i2] : memref<2x?xi32>
  return %size, %r : index, i32
}
