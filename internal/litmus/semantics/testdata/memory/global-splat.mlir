// One initial value stands for all the elements of a global.
// Outcomes: (7)
memref.global @table : memref<3xi32> = dense<7>
func.func @main() -> i32 {
  %i2 = arith.constant 2 : index
  %table = memref.get_global @table : memref<3xi32>
  %r = memref.load %table[%i2] : memref<3xi32>
  return %r : i32
}
