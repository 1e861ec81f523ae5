; Each of these kernels is unsupported, and the reason names what it uses.

define ptx_kernel void @undefined_function() {
  call void @_ZN3app6helperEi(i32 0)
  ret void
}

define ptx_kernel void @device_runtime() {
  %p = call ptr @malloc(i64 4)
  ret void
}

define ptx_kernel void @undefined_variable() {
  store i32 0, ptr addrspace(1) @_ZN3app5countE, align 4
  ret void
}

define ptx_kernel void @variable_length_array(i32 %n) {
  %array = alloca i32, i32 %n, align 4
  %at = getelementptr i32, ptr %array, i32 %n
  store i32 0, ptr %at, align 4
  ret void
}

define ptx_kernel void @unknown_instruction() {
  call void asm sideeffect "tcgen05.fence::before_thread_sync;", ""()
  ret void
}

define ptx_kernel void @shuffle_without_sync(i32 %x) {
  %y = call i32 @llvm.nvvm.shfl.down.i32(i32 %x, i32 1, i32 31)
  ret void
}

define ptx_kernel void @unknown_register() {
  %id = call i32 @llvm.nvvm.read.ptx.sreg.gridid()
  ret void
}

define ptx_kernel void @table_of_functions(ptr %rows) !dbg !3 {
  ret void
}

; What a dead branch uses does not count, so this one is supported.
define ptx_kernel void @dead_branch() {
  br i1 false, label %dead, label %exit
dead:
  %p = call ptr @malloc(i64 4)
  br label %exit
exit:
  ret void
}

@_ZN3app5countE = external addrspace(1) global i32
declare void @_ZN3app6helperEi(i32)
declare ptr @malloc(i64)

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "k.cu", directory: ".")
!3 = distinct !DISubprogram(name: "table_of_functions", file: !2, line: 1, unit: !1, spFlags: DISPFlagDefinition,
                            type: !DISubroutineType(types: !{null, !4}))
!4 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !5, size: 64)
!5 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !DISubroutineType(types: !{null}), size: 64)
