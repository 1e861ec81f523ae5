module attributes {llvm.data_layout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128", llvm.target_triple = "x86_64-pc-linux-gnu"} {
  func.func @main() -> i32 {
    %from = arith.constant 0 : index
    %to = arith.constant 1 : index
    %one = arith.constant 1 : index
    %sum = scf.parallel (%i) = (%from) to (%to) step (%to) init (%one) -> index {
      scf.reduce(%one : index) {
      ^bb0(%a: index, %b: index):
        %both = arith.addi %a, %b : index
        scf.reduce.return %both : index
      }
    }
    %result = arith.index_cast %sum : index to i32
    return %result : i32
  }
}
