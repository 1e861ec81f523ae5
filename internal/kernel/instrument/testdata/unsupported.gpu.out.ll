; kernel undefined_function
; unsupported: it calls app::helper, which this file does not define (k.cu:1)

; kernel device_runtime
; unsupported: it calls malloc, and the device runtime is not supported (k.cu:1)

; kernel undefined_variable
; unsupported: it uses app::count, which is defined in another file (k.cu:1)

; kernel variable_length_array
; unsupported: it uses alloca or a variable-length array (k.cu:1)

; kernel unknown_instruction
; unsupported: it uses the PTX instruction tcgen05.fence::before_thread_sync (k.cu:1)

; kernel shuffle_without_sync
; unsupported: it uses a shuffle or a vote without _sync, which needs lanes to run in step, as before Volta (k.cu:1)

; kernel unknown_register
; unsupported: it reads the special register %gridid (k.cu:1)

; kernel table_of_functions
; unsupported: parameter rows is or holds a pointer to code (k.cu:1)

; kernel dead_branch

@irsift_variables = constant [0 x { ptr, i64, i64 }] zeroinitializer
@irsift_granule = constant i32 16
@irsift_stack_bytes = constant i32 131072
@irsift_most_depth = constant i32 0
@irsift_most_stack = constant i32 0
@irsift_most_locals = constant i32 0
@irsift_uses_warps = constant i32 0
@irsift_synchronises = constant i32 0
@irsift_names_barriers = constant i32 0
@irsift_unset_count = constant i32 0
@irsift_pointer_count = constant i32 0
@irsift_pointers = constant [0 x { i32, i32 }] zeroinitializer
@irsift_site_pointers = constant [0 x i32] zeroinitializer
@irsift_edge_count = constant i32 1
@irsift_feature_count = constant i32 1
@irsift_comparison_count = constant i32 0
@irsift_variable_count = constant i32 0

; Function Attrs: alwaysinline null_pointer_is_valid
define void @irsift_thread(ptr %0) #0 {
  call void @irsift_edge(i32 0)
  ret void
}
