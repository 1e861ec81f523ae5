; The fuzzer's feedback: each block reports an edge, and each back edge an iteration. A comparison
; or a switch reports its operands if they come from the test case, so %done reports nothing.

define ptx_kernel void @feedback(i32 %mode, float %x) {
entry:
  switch i32 %mode, label %exit [ i32 3, label %test
                                  i32 9, label %loop ]
test:
  %small = fcmp olt float %x, 1.0
  br i1 %small, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ 1, %test ], [ %next, %loop ]
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
