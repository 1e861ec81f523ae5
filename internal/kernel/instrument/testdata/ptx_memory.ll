; Loads and stores in inline PTX become plain IR, and are then checked like any other.

define ptx_kernel void @ptx_memory(ptr %p) {
  %pair = call { i32, i32 } asm "ld.global.v2.u32 {$0, $1}, [$2+8];", "=r,=r,l"(ptr %p)
  call void asm sideeffect "st.release.cta.u32 [$0], 1;", "l"(ptr %p)
  %shared = call i1 @llvm.nvvm.isspacep.shared(ptr %p)
  ret void
}
