// Operations on a byte that is -7 (249 unsigned), which the optimiser cannot see.
// Outcomes: (-3, 124, -1, 1, -2, 62, -28, 249, 1, 0, 68, -7)
func.func @main() -> (i8, i8, i8, i8, i8, i8, i8, i32, i1, i1, i8, i8) {
  %cm7 = arith.constant -7 : i64
  %c1 = arith.constant 1 : i64
  %x = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  omp.parallel {
    omp.atomic.write %x = %cm7 : !llvm.ptr, i64
    omp.terminator
  }
  %wide = llvm.load %x : !llvm.ptr -> i64
  %n = arith.trunci %wide : i64 to i8
  %two = arith.constant 2 : i8
  %hundred = arith.constant 100 : i8
  %0 = arith.divsi %n, %two : i8
  %1 = arith.divui %n, %two : i8
  %2 = arith.remsi %n, %two : i8
  %3 = arith.remui %n, %two : i8
  %4 = arith.shrsi %n, %two : i8
  %5 = arith.shrui %n, %two : i8
  %6 = arith.shli %n, %two : i8
  %7 = arith.extui %n : i8 to i32
  %8 = arith.cmpi slt, %n, %two : i8
  %9 = arith.cmpi ult, %n, %two : i8
  %10 = arith.muli %n, %hundred : i8
  %11 = arith.maxui %n, %two : i8
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11 : i8, i8, i8, i8, i8, i8, i8, i32, i1, i1, i8, i8
}
