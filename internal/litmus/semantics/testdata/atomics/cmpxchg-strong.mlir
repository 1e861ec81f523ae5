// A strong compare-and-swap succeeds just if the values are equal.
// Outcomes: (0, 1, 3)
func.func @main() -> (i1, i1, i32) {
  %w0 = arith.constant 0 : i32
  %w1 = arith.constant 1 : i32
  %w2 = arith.constant 2 : i32
  %w3 = arith.constant 3 : i32
  %x = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w1, %x : i32, !llvm.ptr
  %miss = llvm.cmpxchg %x, %w0, %w2 monotonic monotonic : !llvm.ptr, i32
  %hit = llvm.cmpxchg %x, %w1, %w3 monotonic monotonic : !llvm.ptr, i32
  %first = llvm.extractvalue %miss[1] : !llvm.struct<(i32, i1)>
  %second = llvm.extractvalue %hit[1] : !llvm.struct<(i32, i1)>
  %r = llvm.load %x : !llvm.ptr -> i32
  return %first, %second, %r : i1, i1, i32
}
