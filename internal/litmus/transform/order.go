package transform

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/mlir"
)

// A stronger memory order only removes executions. A weaker one only adds them,
// provided that the program stays free of data races.

type order string

const (
	relaxed order = "relaxed"
	acquire order = "acquire"
	release order = "release"
	acqRel  order = "acq_rel"
	seqCst  order = "seq_cst"
)

type step struct{ weaker, stronger order }

// steps has, for each kind of atomic, the orders that MLIR allows and that are
// one step apart.
var steps = map[string][]step{
	atomicRead:   {{relaxed, acquire}, {acquire, seqCst}},
	atomicWrite:  {{relaxed, release}, {release, seqCst}},
	atomicUpdate: {{relaxed, release}, {release, seqCst}},
	"omp.atomic.capture": {
		{relaxed, acquire}, {relaxed, release}, {acquire, acqRel}, {release, acqRel}, {acqRel, seqCst},
	},
}

const orderPrefix = "#omp<memoryorderkind "

// order returns the order of an omp.atomic operation. Atomics of other dialects count as relaxed.
func (p *program) order(op *mlir.Op) order {
	if op.Parent().Name == "omp.atomic.capture" {
		op = op.Parent()
	}
	if name, given := strings.CutPrefix(op.Properties.Get(p.orderProperty), orderPrefix); given {
		return order(strings.TrimSuffix(name, ">"))
	}
	return relaxed
}

func (p *program) allSeqCst() bool {
	isWeaker := func(op *mlir.Op) bool { return p.order(op) != seqCst }
	return !p.sharing().opaque && !slices.ContainsFunc(p.sharing().atomics, isWeaker)
}

// hasSeqCst also knows the orders of LLVM's dialect, where seq_cst is number 7.
func (p *program) hasSeqCst(op *mlir.Op) bool {
	return p.order(op) == seqCst || slices.ContainsFunc(op.Properties, func(a mlir.Attribute) bool {
		return strings.HasSuffix(a.Name, "ordering") && strings.HasPrefix(a.Value, "7 ")
	})
}

// changeOrders returns the edits that move one atomic's order by a step in that direction.
func (p *program) changeOrders(direction func(step) (from, to order)) (edits []edit) {
	for _, op := range p.threadStatements() {
		for _, s := range steps[op.Name] {
			if from, to := direction(s); p.order(op) == from {
				edits = append(edits, newEdit(op, fmt.Sprintf("%s from %s to %s", op.Name, from, to), func() {
					op.Properties.Set(p.orderProperty, orderPrefix+string(to)+">")
				}))
			}
		}
	}
	return edits
}

func restrictOperation(p *program) []edit {
	return p.changeOrders(func(s step) (order, order) { return s.weaker, s.stronger })
}

func relaxOperation(p *program) []edit {
	if p.sharing().mayOrderPlainAccesses() {
		return nil
	}
	return p.changeOrders(func(s step) (order, order) { return s.stronger, s.weaker })
}
