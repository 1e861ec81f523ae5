module attributes {llvm.data_layout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128", llvm.target_triple = "x86_64-pc-linux-gnu"} {
  func.func @main() -> i32 {
    %c0 = arith.constant 0 : i32
    %from = arith.constant 0 : index
    %to = arith.constant 1 : index
    %one = arith.constant dense<1> : vector<2xi32>
    %sum = scf.parallel (%i) = (%from) to (%to) step (%to) init (%one) -> vector<2xi32> {
      scf.reduce(%one : vector<2xi32>) {
      ^bb0(%a: vector<2xi32>, %b: vector<2xi32>):
        %both = arith.addi %a, %b : vector<2xi32>
        scf.reduce.return %both : vector<2xi32>
      }
    }
    %result = llvm.extractelement %sum[%c0 : i32] : vector<2xi32>
    return %result : i32
  }
}
