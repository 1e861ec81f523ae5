// -7 / 2 is cut to -3, and -7 * 0 is a negative zero. A NaN is unordered, and maxnumf passes over it.
// Outcomes: (-3, 2147483648, 0, 1, -7, -1)
func.func @main() -> (i32, f32, i1, i1, i64, i64) {
  %cm7 = arith.constant -7 : i64
  %c1 = arith.constant 1 : i64
  %f0 = arith.constant 0.0 : f32
  %f2 = arith.constant 2.0 : f32
  %x = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  omp.parallel {
    omp.atomic.write %x = %cm7 : !llvm.ptr, i64
    omp.terminator
  }
  %wide = llvm.load %x : !llvm.ptr -> i64
  %n = arith.sitofp %wide : i64 to f32
  %half = arith.divf %n, %f2 : f32
  %cut = arith.fptosi %half : f32 to i32
  %zero = arith.mulf %n, %f0 : f32
  %nan = arith.divf %zero, %zero : f32
  %ordered = arith.cmpf one, %nan, %n : f32
  %unordered = arith.cmpf ult, %nan, %n : f32
  %larger = arith.maxnumf %nan, %n : f32
  %double = arith.extf %larger : f32 to f64
  %back = arith.fptosi %double : f64 to i64
  %rest = arith.remf %n, %f2 : f32
  %whole = arith.fptosi %rest : f32 to i64
  return %cut, %zero, %ordered, %unordered, %back, %whole : i32, f32, i1, i1, i64, i64
}
