; Debug information gives the names and types of parameters and variables, and each site's call chain.
; The chain leaves out the frames of system headers, here that of put.

@scale = addrspace(1) externally_initialized global i32 0, align 4, !dbg !30

define ptx_kernel void @_ZN3app4fillEP5Point4Mode(ptr %points, i32 %mode) !dbg !10 {
  %x = load i32, ptr addrspace(1) @scale, align 4, !dbg !DILocation(line: 11, scope: !10)
  call void @set(ptr %points, i32 %x), !dbg !DILocation(line: 12, scope: !10)
  ret void, !dbg !DILocation(line: 13, scope: !10)
}

define void @set(ptr %p, i32 %x) !dbg !11 {
  call void @put(ptr %p, i32 %x), !dbg !DILocation(line: 6, scope: !11)
  ret void
}

define void @put(ptr %p, i32 %x) !dbg !12 {
  store i32 %x, ptr %p, align 4, !dbg !DILocation(line: 100, scope: !12)
  ret void
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "fill.cu", directory: ".")
!3 = !DIFile(filename: "/usr/include/put.h", directory: ".")

!10 = distinct !DISubprogram(name: "fill", scope: !DINamespace(name: "app", scope: null), file: !2, line: 10,
                             type: !DISubroutineType(types: !{null, !21, !23}), unit: !1, spFlags: DISPFlagDefinition)
!11 = distinct !DISubprogram(name: "set", file: !2, line: 5, unit: !1, spFlags: DISPFlagDefinition)
!12 = distinct !DISubprogram(name: "put", file: !3, line: 99, unit: !1, spFlags: DISPFlagDefinition)

!20 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!21 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !22, size: 64)
!22 = !DICompositeType(tag: DW_TAG_structure_type, name: "Point", size: 64, elements: !{
        !DIDerivedType(tag: DW_TAG_member, name: "x", baseType: !20, size: 32),
        !DIDerivedType(tag: DW_TAG_member, name: "y", baseType: !20, size: 32, offset: 32)})
!23 = !DICompositeType(tag: DW_TAG_enumeration_type, name: "Mode", baseType: !20, size: 32, elements: !{
        !DIEnumerator(name: "Fast", value: -1), !DIEnumerator(name: "Exact", value: 2)})

!30 = !DIGlobalVariableExpression(var: !31, expr: !DIExpression())
!31 = distinct !DIGlobalVariable(name: "scale", type: !20, isDefinition: true)
