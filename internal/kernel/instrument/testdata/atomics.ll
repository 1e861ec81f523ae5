; The site of an atomic access carries flags for that and for its scope.
; The plain read that opens a compare-and-swap loop counts as atomic.

define ptx_kernel void @atomics(ptr %counter, ptr %lock) {
  %old = atomicrmw add ptr %counter, i32 1 monotonic, align 4
  %near = atomicrmw max ptr %counter, i32 1 syncscope("block") monotonic, align 4
  %expected = load i32, ptr %lock, align 4
  %swap = cmpxchg ptr %lock, i32 %expected, i32 1 monotonic monotonic, align 4
  ret void
}
