package lower

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/mlir"
)

var takeAddresses = []string{"omp.atomic.read", "omp.atomic.write", "omp.atomic.update", "omp.flush"}

// atomicsOnPointers gives OpenMP's atomics LLVM pointers in place of memrefs,
// which MLIR's verifier accepts but its lowering does not.
func atomicsOnPointers(module *mlir.Op) *Problem {
	type use struct {
		statement *mlir.Op
		memref    *mlir.Value
	}
	// The two halves of a capture must name their cell by one value.
	pointers := map[use]*mlir.Value{}
	for op := range module.All() {
		if !slices.Contains(takeAddresses, op.Name) {
			continue
		}
		statement := op
		if op.Parent().Name == "omp.atomic.capture" {
			statement = op.Parent()
		}
		for i, operand := range op.Operands {
			if !strings.HasPrefix(string(operand.Type), "memref<") {
				continue
			}
			if strings.Contains(string(operand.Type), ",") {
				message := fmt.Sprintf(
					"line %d: %s is on a memref with a layout or memory space; use a plain memref or a pointer",
					op.Line(), op.Name)
				return &Problem{Kind: Unsupported, Blame: "irsift", Message: message}
			}
			key := use{statement: statement, memref: operand}
			if pointers[key] == nil {
				pointers[key] = pointerTo(operand, statement)
			}
			op.Operands[i] = pointers[key]
		}
	}
	return nil
}

func pointerTo(memref *mlir.Value, before *mlir.Op) *mlir.Value {
	convert := func(name string, from *mlir.Value, to mlir.Type) *mlir.Value {
		op := mlir.NewOp(name, []*mlir.Value{from}, to)
		before.InsertBefore(op)
		return op.Results[0]
	}
	index := convert("memref.extract_aligned_pointer_as_index", memref, "index")
	address := convert("arith.index_cast", index, "i64")
	return convert("llvm.inttoptr", address, "!llvm.ptr")
}
