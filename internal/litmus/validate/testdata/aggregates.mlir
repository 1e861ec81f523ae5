// Sections fill a struct's fields from a table and through a global that starts uninitialised.
// Outcomes: (-3, 6)
memref.global "private" constant @table : memref<2x3xi64> = dense<[[1, 2, 3], [4, 5, 6]]>
memref.global "private" @scratch : memref<2xi64> = uninitialized
llvm.mlir.global internal @small(-3 : i8) : i8
!record = !llvm.struct<(i8, array<2 x i64>)>
func.func @main() -> (i8, i64) {
  %c1 = arith.constant 1 : i64
  %i1 = arith.constant 1 : index
  %i2 = arith.constant 2 : index
  %record = llvm.alloca %c1 x !record : (i64) -> !llvm.ptr
  %scratch = memref.get_global @scratch : memref<2xi64>
  %field = llvm.getelementptr %record[0, 1, 1] : (!llvm.ptr) -> !llvm.ptr, !record
  omp.parallel {
    omp.sections {
      omp.section {
        %small = llvm.mlir.addressof @small : !llvm.ptr
        %byte = llvm.load %small : !llvm.ptr -> i8
        llvm.store %byte, %record : i8, !llvm.ptr
        omp.terminator
      }
      omp.section {
        %table = memref.get_global @table : memref<2x3xi64>
        %entry = memref.load %table[%i1, %i2] : memref<2x3xi64>
        memref.store %entry, %scratch[%i1] : memref<2xi64>
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  %kept = memref.load %scratch[%i1] : memref<2xi64>
  llvm.store %kept, %field : i64, !llvm.ptr
  %whole = llvm.load %record : !llvm.ptr -> !record
  %first = llvm.extractvalue %whole[0] : !record
  %second = llvm.extractvalue %whole[1, 1] : !record
  return %first, %second : i8, i64
}
