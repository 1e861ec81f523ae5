// A cell is read once it is freed.
// No verdict: freed
func.func @main() -> i64 {
  %c1 = arith.constant 1 : i64
  %m = memref.alloc() : memref<i64>
  memref.store %c1, %m[] : memref<i64>
  memref.dealloc %m : memref<i64>
  %v = memref.load %m[] : memref<i64>
  return %v : i64
}
