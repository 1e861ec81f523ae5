package transform

import (
	"regexp"

	"github.com/irsift/irsift/internal/mlir"
)

// A value that goes to memory by a detour arrives the same, unless the compiler gets the detour wrong.

// writtenOperand says which operand of each kind of write is its value.
var writtenOperand = map[string]int{atomicWrite: 1, "llvm.store": 0, "memref.store": 0, "llvm.atomicrmw": 1, "memref.atomic_rmw": 0}

var wholeNumber = regexp.MustCompile(`^(i8|i16|i32|i64|index)$`)

func (p *program) detours(what string, detour func(cursor, *mlir.Value) *mlir.Value) (edits []edit) {
	for _, op := range p.everywhere() {
		if i, writes := writtenOperand[op.Name]; writes && wholeNumber.MatchString(string(op.Operands[i].Type)) {
			edits = append(edits, edit{op, "the value of " + op.Name + " " + what, func() { op.Operands[i] = detour(cursor{op}, op.Operands[i]) }})
		}
	}
	return edits
}

func insertReadArith(p *program) []edit {
	return p.detours("plus and minus zero", func(c cursor, v *mlir.Value) *mlir.Value {
		zero := c.constant(0, v.Type)
		return c.value("arith.subi", v.Type, c.value("arith.addi", v.Type, v, zero), zero)
	})
}

// holdsOfEquals has arith.cmpi's predicates in order: eq, ne, then lt, le, gt and ge, signed and unsigned.
var holdsOfEquals = []bool{true, false, false, true, false, true, false, true, false, true}

func insertComparison(p *program) []edit {
	return p.detours("chosen by comparing it with itself", func(c cursor, v *mlir.Value) *mlir.Value {
		predicate := p.random.IntN(len(holdsOfEquals))
		wrong := c.constant(113, v.Type)
		if holdsOfEquals[predicate] {
			return c.value("arith.select", v.Type, c.compare(predicate, v, v), v, wrong)
		}
		return c.value("arith.select", v.Type, c.compare(predicate, v, v), wrong, v)
	})
}
