// A parallel loop fills an array with squares, and reduces them: 10 + 0 + 1 + 4 + 9.
// Outcomes: (24, 9)
func.func @main() -> (i64, i64) {
  %c10 = arith.constant 10 : i64
  %i0 = arith.constant 0 : index
  %i1 = arith.constant 1 : index
  %i3 = arith.constant 3 : index
  %i4 = arith.constant 4 : index
  %squares = memref.alloc(%i4) : memref<?xi64>
  %sum = scf.parallel (%n) = (%i0) to (%i4) step (%i1) init (%c10) -> i64 {
    %wide = arith.index_cast %n : index to i64
    %square = arith.muli %wide, %wide : i64
    memref.store %square, %squares[%n] : memref<?xi64>
    scf.reduce(%square : i64) {
    ^bb0(%a: i64, %b: i64):
      %both = arith.addi %a, %b : i64
      scf.reduce.return %both : i64
    }
  }
  %last = memref.load %squares[%i3] : memref<?xi64>
  memref.dealloc %squares : memref<?xi64>
  return %sum, %last : i64, i64
}
