package semantics

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/mlir"
)

// This file reads the clauses of OpenMP's constructs.

// clauses are a construct's operands.
type clauses struct {
	privates        []private
	reductions      []reduction
	reductionsFirst bool // among its region's arguments, as LLVM 19 has them
	barrier         bool // whether the team waits until all its threads have their private copies

	condition, threads, chunk, final *mlir.Value // nil for a clause that is not given
}

type private struct {
	original   *mlir.Value
	privatiser *mlir.Op // its omp.private
}

type reduction struct {
	layout
	original              *mlir.Value
	initialiser, combiner *mlir.Region
}

// operandGroups names the clause of each group of a construct's operands, in LLVM 19 and in later versions.
var operandGroups = map[string]struct{ old, current string }{
	"omp.parallel": {
		old:     "if num_threads allocate allocate reduction private",
		current: "allocate allocate if num_threads private reduction",
	},
	"omp.sections": {
		old:     "reduction allocate allocate",
		current: "allocate allocate private reduction",
	},
	"omp.single": {
		old:     "allocate allocate copyprivate",
		current: "allocate allocate copyprivate private",
	},
	"omp.wsloop": {
		old:     "linear linear reduction schedule",
		current: "allocate allocate linear linear private reduction schedule",
	},
	"omp.task": {
		old:     "if final in_reduction priority depend allocate allocate",
		current: "allocate allocate depend final if in_reduction priority private detach",
	},
}

// operandsByClause stops at a version whose groups it does not know, and so reads none by its position alone.
func (c *compiler) operandsByClause(op *mlir.Op) (names []string, groups [][]*mlir.Value) {
	if len(op.Operands) == 0 {
		return nil, nil
	}
	groups = op.Segments()
	names = strings.Fields(operandGroups[op.Name].current)
	if c.Major < 20 {
		names = strings.Fields(operandGroups[op.Name].old)
	}
	if len(groups) != len(names) {
		unsupported("the clauses that %s has in LLVM %d are not supported", op.Name, c.Major)
	}
	return names, groups
}

func (c *compiler) clausesOf(op *mlir.Op) (found clauses) {
	if strings.Contains(property(op, "reduction_byref", "reduction_vars_byref"), "true") {
		unsupported("%s has a reduction by reference, which is not supported", op.Name)
	}
	names, groups := c.operandsByClause(op)
	for i, operands := range groups {
		switch name := names[i]; {
		case len(operands) == 0 || name == "priority":
		case name == "private":
			declarations := c.declarationsOf(op, len(operands), "omp.private", "private_syms", "privatizers")
			for k, declared := range declarations {
				found.privates = append(found.privates, private{original: operands[k], privatiser: declared})
			}
		case name == "reduction":
			declarations := c.declarationsOf(op, len(operands), "omp.declare_reduction", "reduction_syms", "reductions")
			for k, declared := range declarations {
				found.reductions = append(found.reductions, reductionOf(operands[k], declared))
			}
		case name == "if":
			found.condition = operands[0]
		case name == "final":
			found.final = operands[0]
		case name == "schedule":
			found.chunk = operands[0]
		case name == "num_threads" && len(operands) == 1:
			found.threads = operands[0]
		default:
			unsupported("the %s clause of %s is not supported", name, op.Name)
		}
	}
	found.reductionsFirst = c.Major < 20
	found.barrier = op.Properties.Has("private_needs_barrier") && len(found.privates) > 0
	return found
}

// declarationsOf returns the declaration of each of a clause's variables.
// The verifier does not look at every construct's.
func (c *compiler) declarationsOf(op *mlir.Op, count int, kind string, properties ...string) (declarations []*mlir.Op) {
	for _, name := range split(inside(property(op, properties...))) {
		declared := c.symbols[symbol(name)]
		if declared == nil || declared.Name != kind {
			unsupported("%s refers to %s, which is not declared", op.Name, name)
		}
		declarations = append(declarations, declared)
	}
	if len(declarations) != count {
		unsupported("%s does not name a declaration for each of its variables", op.Name)
	}
	return declarations
}

func reductionOf(original *mlir.Value, declared *mlir.Op) reduction {
	// The regions are init, combiner and atomic, which does what the combiner does. Later versions have alloc first.
	const withoutAlloc = 4
	first := 0
	if len(declared.Regions) > withoutAlloc {
		first = 1
	}
	for i, r := range declared.Regions {
		if len(r.Blocks) > 0 && (i < first || i > first+2) {
			unsupported("a reduction that allocates or cleans up is not supported")
		}
	}
	initialiser := declared.Regions[first]
	combiner := declared.Regions[first+1]
	for op := range declared.All() {
		if slices.Contains(op.Operands, initialiser.Blocks[0].Args[0]) {
			unsupported("a reduction whose copies start from the original's value is not supported")
		}
	}
	return reduction{
		layout:      layoutOf(mlir.Type(declared.Properties.Get("type"))),
		original:    original,
		initialiser: initialiser,
		combiner:    combiner,
	}
}

// rejectOperands is for a construct that is supported only without them.
func rejectOperands(op *mlir.Op) {
	if len(op.Operands) > 0 {
		unsupported("%s has a clause or a list, which is not supported", op.Name)
	}
}
