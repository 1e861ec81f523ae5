package transform

import (
	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/mlir"
)

// These transforms compute a stored value in a longer way. It stays the same, unless the compiler gets that wrong.

// writtenOperand says which operand of each kind of write is its value.
var writtenOperand = map[string]int{
	atomicWrite:         1,
	"llvm.store":        0,
	"memref.store":      0,
	"llvm.atomicrmw":    1,
	"memref.atomic_rmw": 0,
}

var integerType = lazy.Regexp(`^(i8|i16|i32|i64|index)$`)

// rewriteStoredValues returns an edit for each write of an integer, which rewrites its value.
func (p *program) rewriteStoredValues(what string, rewrite func(builder, *mlir.Value) *mlir.Value) (edits []edit) {
	for _, op := range p.allStatements() {
		i, writes := writtenOperand[op.Name]
		if !writes || !integerType().MatchString(string(op.Operands[i].Type)) {
			continue
		}
		edits = append(edits, newEdit(op, "the value of "+op.Name+" "+what, func() {
			op.Operands[i] = rewrite(builder{before: op}, op.Operands[i])
		}))
	}
	return edits
}

func insertReadArith(p *program) []edit {
	return p.rewriteStoredValues("plus and minus zero", func(b builder, v *mlir.Value) *mlir.Value {
		zero := b.constant(0, v.Type)
		sum := b.value("arith.addi", v.Type, v, zero)
		return b.value("arith.subi", v.Type, sum, zero)
	})
}

// holdsOfEquals has arith.cmpi's predicates in order: eq, ne, then lt, le, gt and ge, signed and unsigned.
var holdsOfEquals = []bool{true, false, false, true, false, true, false, true, false, true}

func insertComparison(p *program) []edit {
	return p.rewriteStoredValues("chosen by comparing it with itself", func(b builder, v *mlir.Value) *mlir.Value {
		predicate := p.random.IntN(len(holdsOfEquals))
		wrong := b.constant(113, v.Type)
		condition := b.compare(predicate, v, v)
		if holdsOfEquals[predicate] {
			return b.value("arith.select", v.Type, condition, v, wrong)
		}
		return b.value("arith.select", v.Type, condition, wrong, v)
	})
}
