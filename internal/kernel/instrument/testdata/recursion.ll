; A recursive function cannot be inlined. It tells the runtime when it is entered and left,
; so that the runtime can limit the depth of calls and free the locals.

define ptx_kernel void @recursion(i1 %again) {
  call void @recurse(ptr null, i1 %again)
  ret void
}

define void @recurse(ptr %outer, i1 %again) {
  %inner = alloca i32, align 4
  br i1 %again, label %deeper, label %exit
deeper:
  call void @recurse(ptr %inner, i1 %again)
  br label %exit
exit:
  ret void
}
