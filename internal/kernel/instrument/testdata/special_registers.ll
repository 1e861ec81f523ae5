; The runtime supplies a thread's position and the clock. The other registers follow from those.

define ptx_kernel void @special_registers() {
  %y = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %blocks = call i32 @llvm.nvvm.read.ptx.sreg.nctaid.z()
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.laneid()
  %lower = call i32 @llvm.nvvm.read.ptx.sreg.lanemask.lt()
  %time = call i64 @llvm.nvvm.read.ptx.sreg.clock64()
  ret void
}
