; A failed assertion, a trap and __builtin_unreachable() stop the thread. printf calls the runtime.

@condition = private constant [6 x i8] c"n > 0\00"

define ptx_kernel void @assertions() {
  %count = call i32 @vprintf(ptr @condition, ptr null)
  call void @__assertfail(ptr @condition, ptr null, i32 0, ptr null, i64 1)
  call void @llvm.trap()
  unreachable
}

declare i32 @vprintf(ptr, ptr)
declare void @__assertfail(ptr, ptr, i32, ptr, i64)
