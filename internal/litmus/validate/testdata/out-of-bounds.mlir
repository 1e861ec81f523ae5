// A store is one past the end.
// No verdict: the index 2 is outside
func.func @main() -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %i2 = arith.constant 2 : index
  %m = memref.alloca() : memref<2xi64>
  memref.store %c1, %m[%i2] : memref<2xi64>
  return %c0 : i64
}
