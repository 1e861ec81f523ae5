// Package transform has the metamorphic transforms: each changes a concurrent program in a way
// whose effect on its set of outcomes is known, and has the precondition that makes that true.
//
// A transform lists every edit that it could make to the MLIR tree, and Apply picks among them at random.
package transform

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/errs"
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
	// hides is set if the code that it adds can keep a processor from showing an outcome
	// that the model still allows.
	hides bool
	// edits returns every way to apply the transform to the program as it is.
	edits func(*program) []edit
}

// An edit is one possible application of a transform.
type edit struct {
	at     *mlir.Op
	change string // in words
	apply  func()
}

func newEdit(at *mlir.Op, change string, apply func()) edit {
	return edit{at: at, change: change, apply: apply}
}

// LanguageModel is the model of the transforms that hold in the language, and so on every machine.
const LanguageModel = "rc11"

func generic(name string, relation Relation, summary string, edits func(*program) []edit) Transform {
	return Transform{Name: name, Relation: relation, Model: LanguageModel, Summary: summary, edits: edits}
}

func hiding(t Transform) Transform {
	t.hides = true
	return t
}

// onArm returns the transform that swaps two kinds of atomic, which only Arm's model allows.
func onArm(first, second string) Transform {
	return Transform{
		Name:     "commute-" + first + "-" + second,
		Relation: Equality,
		Model:    "armv8",
		Summary:  "swaps a relaxed " + first + " and the relaxed " + second + " after it",
		edits:    commute("omp.atomic."+first, "omp.atomic."+second),
	}
}

// All lists the transforms.
var All = []Transform{
	generic("insert-fence", Subset, "adds a flush to a thread", insertFence),
	generic("insert-fence-between-mem-ops", Subset, "adds a flush between two atomics", insertFenceBetweenAtomics),
	generic("insert-critical", Subset, "puts private work in a critical", insertCritical),
	generic("restrict-operation", Subset, "makes one memory order stronger", restrictOperation),
	generic("remove-fence", Superset, "removes a flush", removeFence),
	generic("relax-operation", Superset, "makes one memory order weaker", relaxOperation),
	generic("insert-fence-around-seq-cst", Equality, "adds flushes around a seq_cst access", insertFenceAroundSeqCst),
	hiding(generic("insert-atomic-cas", Equality, "adds a compare-and-swap of a private cell", insertAtomicCAS)),
	generic("insert-atomic-write", Equality, "adds an atomic write to a private cell", insertAtomicWrite),
	hiding(generic("insert-atomic-read", Equality, "adds an unused atomic read of a shared cell", insertAtomicRead)),
	generic("insert-read-arith", Equality, "adds and subtracts zero before a value is written", insertReadArith),
	generic("insert-random-arith", Equality, "adds private arithmetic", insertRandomArith),
	generic("insert-random-memref", Equality, "adds stores and loads of a private memref", insertRandomMemref),
	hiding(generic("insert-jitter", Equality, "adds delays around a shared access", insertJitter)),
	generic("insert-comparison", Equality, "compares a value with itself before it is written", insertComparison),
	generic("insert-both-arms-if", Equality, "puts an operation in both arms of an scf.if", insertBothArmsIf),
	hiding(generic("insert-parallel", Equality, "adds a parallel region of private work", insertParallel)),
	generic("local-store-duplication", Equality, "repeats a store that no other thread sees", duplicateLocalStore),
	generic("load-reordering", Equality, "swaps two plain loads", reorderLoads),
	generic("unroll-single-thread", Equality, "inlines a parallel region of one section", unrollSingleThread),
	onArm("read", "read"), onArm("read", "write"), onArm("write", "read"), onArm("write", "write"),
}

// Names returns the names of the transforms.
func Names(transforms []Transform) []string {
	names := make([]string, len(transforms))
	for i, t := range transforms {
		names[i] = t.Name
	}
	return names
}

// Select returns the named transforms. With no names it returns the generic ones, and those of the model, if any.
func Select(names []string, model string) ([]Transform, error) {
	if model != "" && !slices.ContainsFunc(All, func(t Transform) bool { return t.Model == model }) {
		return nil, errs.Inputf("--model must be armv8, the one model with transforms of its own, not %q", model)
	}
	valid := func(t Transform) bool { return t.Model == LanguageModel || t.Model == model }
	for _, name := range names {
		i := slices.Index(Names(All), name)
		if i < 0 {
			return nil, errs.Inputf("unknown transform %q; the transforms are %s", name, strings.Join(Names(All), ", "))
		}
		if !valid(All[i]) {
			return nil, errs.Inputf("the transform %s needs --model %s", name, All[i].Model)
		}
	}
	return slices.DeleteFunc(slices.Clone(All), func(t Transform) bool {
		return !valid(t) || len(names) > 0 && !slices.Contains(names, t.Name)
	}), nil
}

// An Application records one change that was made.
type Application struct {
	Name   string `json:"name"`
	Line   int    `json:"line"`
	Change string `json:"change"`
}

// Changes is what was done to a program, and what is known of the result.
type Changes struct {
	Applied  []Application
	Relation Relation
	Model    string // under which the relation holds
	// Hides is set if a processor may no longer show an outcome that the model still allows.
	Hides bool
}

// Apply changes the module with up to most random applications of the transforms, and
// with none if none applies. llvm is the major version that printed the module.
func Apply(module *mlir.Op, llvm int, transforms []Transform, most int, random *rand.Rand) Changes {
	c := Changes{Applied: []Application{}, Relation: Equality, Model: LanguageModel}
	for range 1 + random.IntN(most) {
		p := newProgram(module, llvm, random)
		for _, i := range random.Perm(len(transforms)) {
			if c.try(transforms[i], p) {
				break
			}
		}
	}
	return c
}

// try applies one of the transform's edits, if it has any and its relation composes with that of the earlier ones.
func (c *Changes) try(t Transform, p *program) (applied bool) {
	composed, ok := c.Relation.then(t.Relation)
	if !ok {
		return false
	}
	edits := t.edits(p)
	if len(edits) == 0 {
		return false
	}
	e := pick(p, edits...)
	c.Applied = append(c.Applied, Application{Name: t.Name, Line: e.at.Line(), Change: e.change})
	c.Relation = composed
	c.Hides = c.Hides || t.hides
	if t.Model != LanguageModel {
		c.Model = t.Model
	}
	e.apply()
	return true
}
