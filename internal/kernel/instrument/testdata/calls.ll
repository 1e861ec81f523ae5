; Every function is inlined, even a noinline one, so that each call has sites of its own.

define ptx_kernel void @calls(ptr %a, ptr %b) {
  call void @clear(ptr %a)
  call void @clear(ptr %b)
  ret void
}

define void @clear(ptr %p) noinline {
  store i32 0, ptr %p, align 4
  ret void
}
