// Each kind of control flow, on a value that is 1 or 3: a sum below it, doubling to 5, two switches and a factorial.
// Outcomes: (0, 8, 10, 1, 1) (3, 6, 30, 7, 6)
func.func @factorial(%n: i64) -> i64 {
  %c1 = arith.constant 1 : i64
  %small = arith.cmpi sle, %n, %c1 : i64
  %result = scf.if %small -> i64 {
    scf.yield %c1 : i64
  } else {
    %less = arith.subi %n, %c1 : i64
    %rest = func.call @factorial(%less) : (i64) -> i64
    %product = arith.muli %n, %rest : i64
    scf.yield %product : i64
  }
  return %result : i64
}
func.func @main() -> (i64, i64, i64, i64, i64) {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c3 = arith.constant 3 : i64
  %c5 = arith.constant 5 : i64
  %c7 = arith.constant 7 : i64
  %c10 = arith.constant 10 : i64
  %c20 = arith.constant 20 : i64
  %c30 = arith.constant 30 : i64
  %x = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  omp.parallel {
    omp.sections {
      omp.section {
        omp.atomic.write %x = %c1 : !llvm.ptr, i64
        omp.terminator
      }
      omp.section {
        omp.atomic.write %x = %c3 : !llvm.ptr, i64
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  %n = llvm.load %x : !llvm.ptr -> i64
  %sum = scf.for %k = %c0 to %n step %c1 iter_args(%so_far = %c0) -> i64 : i64 {
    %next = arith.addi %so_far, %k : i64
    scf.yield %next : i64
  }
  %doubled = scf.while (%v = %n) : (i64) -> i64 {
    %below = arith.cmpi slt, %v, %c5 : i64
    scf.condition(%below) %v : i64
  } do {
  ^bb0(%v: i64):
    %twice = arith.addi %v, %v : i64
    scf.yield %twice : i64
  }
  %index = arith.index_cast %n : i64 to index
  %picked = scf.index_switch %index -> i64
  case 1 {
    scf.yield %c10 : i64
  }
  case 2 {
    scf.yield %c20 : i64
  }
  default {
    scf.yield %c30 : i64
  }
  %factorial = func.call @factorial(%n) : (i64) -> i64
  cf.switch %n : i64, [default: ^done(%n : i64), 2: ^done(%c0 : i64), 3: ^done(%c7 : i64)]
^done(%switched: i64):
  return %sum, %doubled, %picked, %switched, %factorial : i64, i64, i64, i64, i64
}
