// Package transform changes a concurrent program in ways whose effect on its set
// of outcomes is known. Each transform has the precondition that makes that true.
package transform

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/fault"
	"github.com/irsift/irsift/internal/mlir"
)

// A Relation says how a transformed program's outcomes relate to the source's.
type Relation string

// The relations.
const (
	Equality Relation = "equality"
	Subset   Relation = "subset"
	Superset Relation = "superset"
)

// then composes two relations. A subset and a superset together promise nothing.
func (r Relation) then(next Relation) (composed Relation, ok bool) {
	if r == Equality {
		return next, true
	}
	return r, next == Equality || next == r
}

// A Transform is one kind of change.
type Transform struct {
	Name     string   `json:"name"`
	Relation Relation `json:"relation"`
	Model    string   `json:"model"` // the memory model under which the relation holds
	Summary  string   `json:"summary"`
	// edits returns every way to apply the transform to the program as it is.
	edits func(*program) []edit
}

// An edit is one possible application of a transform.
type edit struct {
	at     *mlir.Op
	change string
	apply  func()
}

// All lists the transforms.
var All = []Transform{
	{"insert-fence", Subset, "rc11", "adds a flush to a thread", insertFence},
	{"insert-fence-between-mem-ops", Subset, "rc11", "adds a flush between two atomics", insertFenceBetweenAtomics},
	{"restrict-operation", Subset, "rc11", "makes one memory order stronger", restrictOperation},
	{"remove-fence", Superset, "rc11", "removes a flush", removeFence},
	{"relax-operation", Superset, "rc11", "makes one memory order weaker", relaxOperation},
	{"insert-fence-around-seq-cst", Equality, "rc11", "adds flushes around a seq_cst access", insertFenceAroundSeqCst},
}

// Names returns the names of the transforms.
func Names(transforms []Transform) []string {
	names := make([]string, len(transforms))
	for i, t := range transforms {
		names[i] = t.Name
	}
	return names
}

// Select returns the named transforms, or all for no names.
func Select(names []string) ([]Transform, error) {
	for _, name := range names {
		if !slices.Contains(Names(All), name) {
			return nil, fault.Inputf("unknown transform %q; the transforms are %s", name, strings.Join(Names(All), ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(All), func(t Transform) bool {
		return len(names) > 0 && !slices.Contains(names, t.Name)
	}), nil
}

// An Application records one change that was made.
type Application struct {
	Name   string `json:"name"`
	Line   int    `json:"line"`
	Change string `json:"change"`
}

// Apply changes the module with up to most random applications of the
// transforms. It returns none if none applies. llvm is the major version that
// printed the module.
func Apply(module *mlir.Op, llvm int, transforms []Transform, most int, random *rand.Rand) ([]Application, Relation) {
	p := newProgram(module, llvm)
	applied, relation := []Application{}, Equality
	for range 1 + random.IntN(most) {
		for _, i := range random.Perm(len(transforms)) {
			composed, ok := relation.then(transforms[i].Relation)
			if !ok {
				continue
			}
			if edits := transforms[i].edits(p); len(edits) > 0 {
				e := edits[random.IntN(len(edits))]
				applied, relation = append(applied, Application{transforms[i].Name, e.at.Line(), e.change}), composed
				e.apply()
				break
			}
		}
	}
	return applied, relation
}

// A program is a module, with what is known about it that no transform changes.
type program struct {
	module        *mlir.Op
	orderProperty string
	sharing       sharing
}

func newProgram(module *mlir.Op, llvm int) *program {
	p := &program{module: module, orderProperty: "memory_order", sharing: analyseSharing(module)}
	if llvm < 20 {
		p.orderProperty = "memory_order_val"
	}
	return p
}

// statementHolders are the operations whose regions may hold any statement.
var statementHolders = []string{
	"omp.parallel", "omp.section", "omp.critical", "omp.single", "omp.master", "omp.loop_nest", "scf.if", "scf.for", "scf.while",
}

// statements returns the operations of the threads that a flush may stand beside.
func (p *program) statements() (statements []*mlir.Op) {
	for op := range p.module.All() {
		if op.Enclosing("omp.parallel") != nil && slices.Contains(statementHolders, op.Parent().Name) &&
			op.Enclosing("omp.atomic.update") == nil {
			statements = append(statements, op)
		}
	}
	return statements
}
