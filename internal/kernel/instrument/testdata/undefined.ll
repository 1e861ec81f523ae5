; A shift by too much and INT_MIN / -1 give what they give on a GPU. A division by zero stops the thread.

define ptx_kernel void @undefined(i32 %x, i32 %y) {
  %shifted = ashr i32 %x, %y
  %quotient = sdiv i32 %x, %y
  %safe = udiv i32 %x, 3
  ret void
}
