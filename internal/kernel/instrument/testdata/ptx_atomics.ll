; A GPU runs a PTX atomic as itself, and needs a fence to acquire.
; The CPU adds floats as a GPU does, which flushes subnormals only in global memory.

define ptx_kernel void @ptx_atomics(ptr %p) {
  %sum = call float asm sideeffect "atom.cta.add.f32 $0, [$1], 1.0;", "=f,l"(ptr %p)
  %swap = call i32 asm sideeffect "atom.acquire.gpu.cas.b32 $0, [$1], 0, 1;", "=r,l"(ptr %p)
  ret void
}
