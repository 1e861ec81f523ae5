; An access is told the site at which the arithmetic behind its address wrapped, and the one at which
; it overflowed. Arithmetic that leads to no address, as %value, is not checked. None of it gives poison.

define ptx_kernel void @overflow(ptr %p, i32 %row, i32 %width, i64 %column) {
  %start = mul nsw i32 %row, %width
  %narrow = trunc i64 %column to i32
  %sum = add i32 %start, %narrow
  %index = sext i32 %sum to i64
  %at = getelementptr inbounds i32, ptr %p, i64 %index
  %value = add nsw i32 %row, 1
  store i32 %value, ptr %at, align 4
  ret void
}

; The sites follow a value round a loop.
define ptx_kernel void @overflow_in_a_loop(ptr %p, i1 %again) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add nsw i32 %i, 1
  br i1 %again, label %loop, label %exit
exit:
  %at = getelementptr inbounds i8, ptr %p, i32 %i
  %x = load i8, ptr %at, align 1
  ret void
}
