// memref.generic_atomic_rmw gives the old value, and stores what its region yields.
// Outcomes: (3, 9)
func.func @main() -> (i32, i32) {
  %w3 = arith.constant 3 : i32
  %m = memref.alloca() : memref<i32>
  memref.store %w3, %m[] : memref<i32>
  %before = memref.generic_atomic_rmw %m[] : memref<i32> {
  ^bb0(%old: i32):
    %square = arith.muli %old, %old : i32
    memref.atomic_yield %square : i32
  }
  %after = memref.load %m[] : memref<i32>
  return %before, %after : i32, i32
}
