package transform

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/mlir"
)

// These transforms add or reorder accesses to shared memory.

const (
	atomicRead   = "omp.atomic.read"
	atomicWrite  = "omp.atomic.write"
	atomicUpdate = "omp.atomic.update"
)

// elementOf returns the type that one of OpenMP's atomics accesses, or "" for any other operation.
func elementOf(op *mlir.Op) mlir.Type {
	switch op.Name {
	case atomicRead:
		return mlir.Type(op.Properties.Get("element_type"))
	case atomicWrite:
		return op.Operands[1].Type
	case atomicUpdate:
		return op.Regions[0].Blocks[0].Args[0].Type
	}
	return ""
}

// IsOnAggregate reports whether the operation is one of OpenMP's atomics on a struct, such as a complex number.
func IsOnAggregate(op *mlir.Op) bool { return strings.HasPrefix(string(elementOf(op)), "!llvm.struct") }

// isWholeCell reports whether the address is just what an allocation of a fixed size
// returned, so that it is valid and depends on no read.
func isWholeCell(address *mlir.Value) bool {
	def := address.Def
	if def == nil || !slices.Contains(allocators, def.Name) {
		return false
	}
	if def.Name != "llvm.alloca" {
		return len(def.Operands) == 0
	}
	return isConstant(def.Operands[0])
}

func isConstant(v *mlir.Value) bool {
	return v.Def != nil && (v.Def.Name == "arith.constant" || v.Def.Name == "llvm.mlir.constant")
}

// readableCells returns, for each region without a flush, one atomic of each cell that all its threads see.
func readableCells(atomics []*mlir.Op) map[*mlir.Op][]*mlir.Op {
	cells := map[*mlir.Op][]*mlir.Op{}
	for _, atomic := range atomics {
		if elementOf(atomic) == "" || IsOnAggregate(atomic) {
			continue
		}
		address := atomic.Operands[0]
		if !isWholeCell(address) || outermostParallel(address.Def) != nil {
			continue
		}
		region := outermostParallel(atomic)
		if !slices.ContainsFunc(cells[region], func(other *mlir.Op) bool { return other.Operands[0] == address }) {
			cells[region] = append(cells[region], atomic)
		}
	}
	for region := range cells {
		if contains(region, func(op *mlir.Op) bool { return op.Name == flush }) {
			delete(cells, region)
		}
	}
	return cells
}

// insertAtomicRead needs a region with no flush, through which the read could
// synchronise, and a cell that no plain write could race with. It leaves
// aggregates alone, since the checker does not support threads that compete for one.
func insertAtomicRead(p *program) (edits []edit) {
	s := p.sharing()
	readable := readableCells(s.atomics)
	for _, place := range p.placesForAtomics() {
		cells := readable[outermostParallel(place)]
		if len(cells) == 0 {
			continue
		}
		atomic := pick(p, cells...)
		cell := atomic.Operands[0]
		element := elementOf(atomic)
		if s.conflicts(access{op: place, allocation: cell.Def, atomic: true}) {
			continue
		}
		what := fmt.Sprintf("an atomic read of the cell from line %d", cell.Def.Line())
		edits = append(edits, insertBefore(place, what, func(b builder) {
			into := b.threadStart().allocate(cell.Type, element)
			b.create(atomicRead, cell, into).Properties.Set("element_type", string(element))
		}))
	}
	return edits
}

func swap(first, second *mlir.Op) edit {
	change := fmt.Sprintf("%s and the %s after it swapped", first.Name, second.Name)
	return newEdit(first, change, func() { second.MoveBefore(first) })
}

// reorderLoads swaps only plain loads. Without a race no write comes between them, whereas
// a processor may keep relaxed ones in order, and so show other outcomes.
func reorderLoads(p *program) (edits []edit) {
	isPlainLoad := func(op *mlir.Op) bool {
		return (op.Name == "llvm.load" || op.Name == "memref.load") && !isAtomic(op) && !op.Properties.Has(volatile)
	}
	adjacent(p.allStatements(), func(first, second *mlir.Op) {
		if isPlainLoad(first) && isPlainLoad(second) && !slices.Contains(second.Operands, first.Results[0]) {
			edits = append(edits, swap(first, second))
		}
	})
	return edits
}

// commute swaps two relaxed atomics that Arm leaves unordered. Their addresses must depend
// on no read, since Arm orders every later write after such a dependency.
func commute(firstName, secondName string) func(*program) []edit {
	return func(p *program) (edits []edit) {
		adjacent(p.threadStatements(), func(first, second *mlir.Op) {
			if first.Name != firstName || second.Name != secondName {
				return
			}
			if p.order(first) != relaxed || p.order(second) != relaxed {
				return
			}
			cells := map[*mlir.Value]bool{}
			for _, op := range []*mlir.Op{first, second} {
				for _, e := range effects[op.Name] {
					address := op.Operands[e.operand]
					if cells[address] || !isWholeCell(address) {
						return
					}
					cells[address] = true
				}
			}
			edits = append(edits, swap(first, second))
		})
		return edits
	}
}
