// As clang writes a program: an llvm.func for main, one of OpenMP's locks, a*b+c, and a table in hexadecimal.
// Outcomes: (13)
llvm.func @omp_init_lock(!llvm.ptr)
llvm.func @omp_set_lock(!llvm.ptr)
llvm.func @omp_unset_lock(!llvm.ptr)
llvm.mlir.global internal constant @table(dense<"0x0000004000004040"> : tensor<2xf32>) : !llvm.array<2 x f32>
llvm.func @main() -> i32 {
  %c1 = llvm.mlir.constant(1 : i64) : i64
  %two = llvm.mlir.constant(2 : i32) : i32
  %one = llvm.mlir.constant(1.0 : f32) : f32
  %lock = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
  %x = llvm.alloca %c1 x f32 : (i64) -> !llvm.ptr
  %table = llvm.mlir.addressof @table : !llvm.ptr
  %second = llvm.getelementptr %table[1] : (!llvm.ptr) -> !llvm.ptr, f32
  %factor = llvm.load %table : !llvm.ptr -> f32
  %term = llvm.load %second : !llvm.ptr -> f32
  llvm.store %one, %x : f32, !llvm.ptr
  llvm.call @omp_init_lock(%lock) : (!llvm.ptr) -> ()
  omp.parallel num_threads(%two : i32) {
    llvm.call @omp_set_lock(%lock) : (!llvm.ptr) -> ()
    %old = llvm.load %x : !llvm.ptr -> f32
    %new = llvm.intr.fmuladd(%old, %factor, %term) : (f32, f32, f32) -> f32
    llvm.store %new, %x : f32, !llvm.ptr
    llvm.call @omp_unset_lock(%lock) : (!llvm.ptr) -> ()
    omp.terminator
  }
  %x_end = llvm.load %x : !llvm.ptr -> f32
  %whole = llvm.fptosi %x_end : f32 to i32
  llvm.return %whole : i32
}
