package semantics

import (
	"math"
	"strings"

	"github.com/irsift/irsift/internal/mlir"
)

// This file reads the clauses of OpenMP's constructs.

// clauses are a construct's operands.
type clauses struct {
	privates        []private
	reductions      []reduction
	inReductions    []reduction
	taskReductions  []reduction
	linears         []linear
	copyprivates    []copyprivate
	depends         []depend
	reductionsFirst bool // among its region's arguments, as LLVM 19 has them
	barrier         bool // whether the team waits until all its threads have their private copies
	isSIMD          bool // so only one thread makes copies

	// Each of these is nil if its clause is not given.
	condition, threads, chunk, final    *mlir.Value
	fewestTeams, mostTeams, threadLimit *mlir.Value
	grainsize, taskCount                *mlir.Value
}

// operandGroups names the clause of each group of a construct's operands, in LLVM 19 and in later versions.
var operandGroups = map[string]struct{ old, current string }{
	"omp.parallel": {
		old:     "if num_threads allocate allocate reduction private",
		current: "allocate allocate if num_threads private reduction",
	},
	"omp.teams": {
		old:     "num_teams_lower num_teams if thread_limit allocate allocate reduction",
		current: "allocate allocate if num_teams_lower num_teams private reduction thread_limit",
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
		old:     "linear linear_step reduction schedule",
		current: "allocate allocate linear linear_step private reduction schedule",
	},
	"omp.simd": {
		old:     "aligned if nontemporal",
		current: "aligned if linear linear_step nontemporal private reduction",
	},
	"omp.distribute": {
		old:     "schedule allocate allocate",
		current: "allocate allocate schedule private",
	},
	"omp.task": {
		old:     "if final in_reduction priority depend allocate allocate",
		current: "allocate allocate depend final if in_reduction priority private detach",
	},
	"omp.taskgroup": {
		old:     "task_reduction allocate allocate",
		current: "allocate allocate task_reduction",
	},
	"omp.taskloop": {
		old:     "if final in_reduction reduction priority allocate allocate grainsize num_tasks",
		current: "allocate allocate final grainsize if in_reduction num_tasks priority private reduction",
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
	if len(op.Regions[0].Blocks) == 0 {
		unsupported("%s has a region with no block, which is not supported", op.Name)
	}
	scalars := map[string]**mlir.Value{
		"if":              &found.condition,
		"final":           &found.final,
		"schedule":        &found.chunk,
		"num_threads":     &found.threads,
		"num_teams_lower": &found.fewestTeams,
		"num_teams":       &found.mostTeams,
		"thread_limit":    &found.threadLimit,
		"grainsize":       &found.grainsize,
		"num_tasks":       &found.taskCount,
	}
	names, groups := c.operandsByClause(op)
	for i, operands := range groups {
		switch name := names[i]; {
		case len(operands) == 0 || name == "linear_step":
		case name == "priority" || name == "aligned": // a hint and a promise
		case scalars[name] != nil && len(operands) == 1:
			*scalars[name] = operands[0]
		case name == "private":
			found.privates = c.privatesOf(op, operands)
		case name == "reduction":
			found.reductions = c.reductionsOf(op, name, operands)
		case name == "in_reduction":
			found.inReductions = c.reductionsOf(op, name, operands)
		case name == "task_reduction":
			found.taskReductions = c.reductionsOf(op, name, operands)
		case name == "linear":
			found.linears = linearsOf(op, operands, groups[i+1])
		case name == "depend":
			found.depends = dependsOf(op, operands)
		case name == "copyprivate":
			found.copyprivates = c.copyprivatesOf(op, operands)
		default:
			unsupported("the %s clause of %s is not supported", name, op.Name)
		}
	}
	copies := len(found.privates) + len(found.reductions) + len(found.inReductions) + len(found.taskReductions)
	if len(op.Regions[0].Blocks[0].Args) != copies {
		unsupported("%s does not have an argument for each private copy, which is not supported", op.Name)
	}
	found.reductionsFirst = c.Major < 20
	found.barrier = op.Properties.Has("private_needs_barrier") && len(found.privates) > 0
	found.isSIMD = op.Name == "omp.simd"
	return found
}

// declarationsOf returns the declaration of each of a clause's variables.
// The verifier does not look at every construct's.
func (c *compiler) declarationsOf(op *mlir.Op, count int, kind string, properties ...string) (declarations []*mlir.Op) {
	for _, name := range split(inside(property(op, properties...))) {
		declared := c.symbols[symbol(name)]
		if declared == nil || !strings.HasSuffix(declared.Name, kind) {
			unsupported("%s refers to %s, which is not declared", op.Name, name)
		}
		declarations = append(declarations, declared)
		for inner := range declared.All() { // its regions are compiled in place
			for _, operand := range inner.Operands {
				c.used[operand] = true
			}
		}
	}
	if len(declarations) != count {
		unsupported("%s does not name a declaration for each of its variables", op.Name)
	}
	return declarations
}

// rejectOperands is for a construct that is supported only without them.
func rejectOperands(op *mlir.Op) {
	if len(op.Operands) > 0 {
		unsupported("%s has a clause or a list, which is not supported", op.Name)
	}
}

// condition returns the value of a clause, which may be nil.
func (c *compiler) condition(clause *mlir.Value, otherwise bool) register {
	if clause == nil {
		return c.constant(boolean(otherwise))
	}
	return c.reg(clause)
}

// positive returns the value of a clause that OpenMP requires to be positive, or zero if the clause is nil.
func (c *compiler) positive(clause *mlir.Value, name string) register {
	if clause == nil {
		return c.constant(number(0))
	}
	given := c.reg(clause)
	l := layoutOf(clause.Type)
	return c.compute(func(t *thread) value {
		if l.signed(t.branchOn(given)) <= 0 {
			undefined("%s is not positive", name)
		}
		return number(min(t.get(given).Bits, math.MaxInt32)) // as many as a loop can have iterations
	})
}
