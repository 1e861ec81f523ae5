// A vector is reduced lane by lane, here to the greater of each.
// Outcomes: (5, 9)
func.func @main() -> (i64, i64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %first = arith.constant dense<[5, 1]> : vector<2xi64>
  %narrow = arith.constant dense<[2, 3]> : vector<2xi32>
  %factors = arith.constant dense<[1, 3]> : vector<2xi64>
  %most = scf.parallel (%i) = (%c0) to (%c2) step (%c1) init (%first) -> vector<2xi64> {
    %wide = arith.extsi %narrow : vector<2xi32> to vector<2xi64>
    %product = arith.muli %wide, %factors : vector<2xi64>
    scf.reduce(%product : vector<2xi64>) {
    ^bb0(%a: vector<2xi64>, %b: vector<2xi64>):
      %is_greater = arith.cmpi sgt, %a, %b : vector<2xi64>
      %greater = arith.select %is_greater, %a, %b : vector<2xi1>, vector<2xi64>
      scf.reduce.return %greater : vector<2xi64>
    }
  }
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %left = llvm.extractelement %most[%w0 : i32] : vector<2xi64>
  %right = llvm.extractelement %most[%w1 : i32] : vector<2xi64>
  return %left, %right : i64, i64
}
