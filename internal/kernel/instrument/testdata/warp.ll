; Every warp operation is a call to irsift_warp, whose second argument says which.

define ptx_kernel void @warp(i32 %x, i1 %vote) {
  %mask = call i32 @llvm.nvvm.activemask()
  call void @llvm.nvvm.bar.warp.sync(i32 %mask)
  %next = call i32 @llvm.nvvm.shfl.sync.down.i32(i32 -1, i32 %x, i32 1, i32 31)
  %ballot = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 %vote)
  %peers = call i32 @llvm.nvvm.match.any.sync.i32(i32 -1, i32 %x)
  %greatest = call i32 @llvm.nvvm.redux.sync.umax(i32 %x, i32 -1)
  ret void
}
