// Each kind of memref.atomic_rmw gives the value that the one before it left.
// Outcomes: (5, 8, 11, 10, 10, -1, -1, 3, 7, 1077936128)
memref.global "private" @cells : memref<2xi64> = dense<[4, 5]>
memref.global "private" @real : memref<f32> = dense<1.0>
func.func @main() -> (i64, i64, i64, i64, i64, i64, i64, i64, i64, f32) {
  %cm1 = arith.constant -1 : i64
  %c3 = arith.constant 3 : i64
  %c7 = arith.constant 7 : i64
  %c14 = arith.constant 14 : i64
  %f2 = arith.constant 2.0 : f32
  %i1 = arith.constant 1 : index
  %m = memref.get_global @cells : memref<2xi64>
  %r = memref.get_global @real : memref<f32>
  %0 = memref.atomic_rmw addi %c3, %m[%i1] : (i64, memref<2xi64>) -> i64
  %1 = memref.atomic_rmw ori %c3, %m[%i1] : (i64, memref<2xi64>) -> i64
  %2 = memref.atomic_rmw andi %c14, %m[%i1] : (i64, memref<2xi64>) -> i64
  %3 = memref.atomic_rmw maxs %cm1, %m[%i1] : (i64, memref<2xi64>) -> i64
  %4 = memref.atomic_rmw maxu %cm1, %m[%i1] : (i64, memref<2xi64>) -> i64
  %5 = memref.atomic_rmw mins %c3, %m[%i1] : (i64, memref<2xi64>) -> i64
  %6 = memref.atomic_rmw minu %c3, %m[%i1] : (i64, memref<2xi64>) -> i64
  %7 = memref.atomic_rmw assign %c7, %m[%i1] : (i64, memref<2xi64>) -> i64
  %8 = memref.load %m[%i1] : memref<2xi64>
  %9 = memref.atomic_rmw addf %f2, %r[] : (f32, memref<f32>) -> f32
  %sum = memref.load %r[] : memref<f32>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %sum : i64, i64, i64, i64, i64, i64, i64, i64, i64, f32
}
