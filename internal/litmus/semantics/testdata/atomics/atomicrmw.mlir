// Each update gives what the one before it left: 6, nand 3, umin 9, min -1, xchg 4.
// Outcomes: (6, -3, 9, -1, 4)
func.func @main() -> (i32, i32, i32, i32, i32) {
  %wm1 = arith.constant -1 : i32
  %w1 = arith.constant 1 : i32
  %w3 = arith.constant 3 : i32
  %w4 = arith.constant 4 : i32
  %w6 = arith.constant 6 : i32
  %w9 = arith.constant 9 : i32
  %x = llvm.alloca %w1 x i32 : (i32) -> !llvm.ptr
  llvm.store %w6, %x : i32, !llvm.ptr
  %a = llvm.atomicrmw nand %x, %w3 monotonic : !llvm.ptr, i32
  %b = llvm.atomicrmw umin %x, %w9 monotonic : !llvm.ptr, i32
  %c = llvm.atomicrmw min %x, %wm1 monotonic : !llvm.ptr, i32
  %d = llvm.atomicrmw xchg %x, %w4 monotonic : !llvm.ptr, i32
  %e = llvm.load %x : !llvm.ptr -> i32
  return %a, %b, %c, %d, %e : i32, i32, i32, i32, i32
}
