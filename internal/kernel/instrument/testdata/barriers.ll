; __syncthreads(), __syncthreads_and() and fences call the runtime. So does a branch
; around a barrier, if the thread can come to that barrier in a later iteration.

define ptx_kernel void @barriers(i1 %vote) {
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %all = call i1 @llvm.nvvm.barrier.cta.red.and.aligned.all(i32 0, i1 %vote)
  call void @llvm.nvvm.membar.gl()
  fence syncscope("block") seq_cst
  ret void
}

define ptx_kernel void @barrier_in_a_loop(i1 %arrives, i1 %again) {
  br label %loop
loop:
  br i1 %arrives, label %wait, label %latch
wait:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  br label %latch
latch:
  br i1 %again, label %loop, label %exit
exit:
  ret void
}
