package transform

import (
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/irsift/irsift/internal/mlir"
)

const (
	parallel = "omp.parallel"
	critical = "omp.critical"
	ompEnd   = "omp.terminator"
)

// A program is a module as it is between two edits.
type program struct {
	module        *mlir.Op
	orderProperty string // what this version of LLVM calls the memory order
	random        *rand.Rand
	sharing       func() *sharing
}

func newProgram(module *mlir.Op, llvm int, random *rand.Rand) *program {
	p := &program{
		module:        module,
		orderProperty: "memory_order",
		random:        random,
		sharing:       sync.OnceValue(func() *sharing { return analyseSharing(module) }),
	}
	if llvm < 20 {
		p.orderProperty = "memory_order_val"
	}
	return p
}

// statementHolders are the operations whose regions may hold any statement.
var statementHolders = []string{
	"func.func", parallel, "omp.section", critical, "omp.single", "omp.master", "omp.loop_nest",
	"scf.if", "scf.for", "scf.while",
}

// taskMakers run their bodies apart from the thread that meets them, and so from its scratch memory.
var taskMakers = []string{"omp.task", "omp.taskloop"}

func isInTask(op *mlir.Op) bool { return op.Enclosing(taskMakers...) != nil }

// allStatements returns the operations that any other may stand before.
func (p *program) allStatements() (statements []*mlir.Op) {
	for op := range p.module.All() {
		holder := op.Parent()
		if holder == nil || !slices.Contains(statementHolders, holder.Name) {
			continue
		}
		if !holder.Attributes.Has("omp.composite") && op.Enclosing(atomicUpdate) == nil && !isInTask(op) {
			statements = append(statements, op)
		}
	}
	return statements
}

// threadStatements returns those that are inside a parallel region.
func (p *program) threadStatements() []*mlir.Op {
	return slices.DeleteFunc(p.allStatements(), func(op *mlir.Op) bool { return op.Enclosing(parallel) == nil })
}

// outsideSpins leaves out the statements of any loop that may wait for another thread.
// The checker can only end such a loop if an iteration has no effects.
func (p *program) outsideSpins() []*mlir.Op {
	return slices.DeleteFunc(p.threadStatements(), func(op *mlir.Op) bool {
		for ; op.Block != nil; op = op.Parent() {
			if op.Parent().Name == "scf.while" || op.Block != op.Block.Region.Blocks[0] {
				return true
			}
		}
		return false
	})
}

// adjacent calls visit with each statement and the one after it.
func adjacent(statements []*mlir.Op, visit func(first, second *mlir.Op)) {
	last := map[*mlir.Block]*mlir.Op{}
	for _, op := range statements {
		if previous := last[op.Block]; previous != nil {
			visit(previous, op)
		}
		last[op.Block] = op
	}
}

// insertBefore returns the edit that adds something before the operation.
func insertBefore(op *mlir.Op, what string, add func(builder)) edit {
	return newEdit(op, what+" before "+op.Name, func() { add(builder{before: op}) })
}

// insertBeforeEach returns such an edit for each place.
func insertBeforeEach(places []*mlir.Op, what string, add func(builder)) (edits []edit) {
	for _, op := range places {
		edits = append(edits, insertBefore(op, what, add))
	}
	return edits
}

func pick[T any](p *program, choices ...T) T { return choices[p.random.IntN(len(choices))] }

// contains reports whether the operation, or one inside it, qualifies.
func contains(op *mlir.Op, qualifies func(*mlir.Op) bool) bool {
	for inner := range op.All() {
		if qualifies(inner) {
			return true
		}
	}
	return false
}
