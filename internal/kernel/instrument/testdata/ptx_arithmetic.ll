; Integer instructions of inline PTX call irsift_ptx with their operation, types and modifiers.
; A guard becomes a select, and an addition with a carry becomes one of 128 bits.

define ptx_kernel void @guard(i32 %x) {
  %y = call i32 asm "{ .reg .pred p; setp.le.s32 p, $1, 7; @p mul.hi.u32 $0, $1, 3; }", "=r,r"(i32 %x)
  ret void
}

define ptx_kernel void @carry(i32 %x) {
  %high = call i32 asm "add.cc.u32 low, $1, 1; addc.u32 $0, 0, 0;", "=r,r"(i32 %x)
  ret void
}
