package semantics

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/mlir"
)

// clauses are a construct's operands.
type clauses struct {
	privates        []private
	reductions      []reduction
	reductionsFirst bool // among its region's arguments, as LLVM 19 has them
	barrier         bool // whether the team waits until all its threads have their private copies

	condition, threads, chunk, final *mlir.Value // nil for a clause that is not given
}

type private struct {
	original *mlir.Value
	recipe   *mlir.Op
}

type reduction struct {
	layout
	original          *mlir.Value
	neutral, combiner *mlir.Region
}

// operandGroups names each construct's, as LLVM 19 has them and as later versions do.
var operandGroups = map[string]struct{ old, current string }{
	"omp.parallel": {
		"if num_threads allocate allocate reduction private",
		"allocate allocate if num_threads private reduction",
	},
	"omp.sections": {"reduction allocate allocate", "allocate allocate private reduction"},
	"omp.single":   {"allocate allocate copyprivate", "allocate allocate copyprivate private"},
	"omp.wsloop":   {"linear linear reduction schedule", "allocate allocate linear linear private reduction schedule"},
	"omp.task": {
		"if final in_reduction priority depend allocate allocate",
		"allocate allocate depend final if in_reduction priority private detach",
	},
}

// operandsByClause stops at a version whose groups it does not know, and so reads none by its position alone.
func (c *compiler) operandsByClause(op *mlir.Op) (names []string, groups [][]*mlir.Value) {
	if len(op.Operands) == 0 {
		return nil, nil
	}
	names, groups = strings.Fields(operandGroups[op.Name].current), op.Segments()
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
			for k, recipe := range c.declarationsOf(op, len(operands), "omp.private", "private_syms", "privatizers") {
				found.privates = append(found.privates, private{operands[k], recipe})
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
	neutral := declared.Regions[first]
	combiner := declared.Regions[first+1]
	for op := range declared.All() {
		if slices.Contains(op.Operands, neutral.Blocks[0].Args[0]) {
			unsupported("a reduction whose copies start from the original's value is not supported")
		}
	}
	return reduction{layoutOf(mlir.Type(declared.Properties.Get("type"))), original, neutral, combiner}
}

// refuseOperands is for a construct that is supported only without them.
func refuseOperands(op *mlir.Op) {
	if len(op.Operands) > 0 {
		unsupported("%s has a clause or a list, which is not supported", op.Name)
	}
}

// slots makes, for each reduction, an array of the threads' private copies.
func (c *compiler) slots(of clauses, count register, allocate func(t *thread, bytes uint64) value) (arrays []register) {
	for _, r := range of.reductions {
		if r.bits == 0 {
			unsupported("a reduction of an aggregate is not supported")
		}
		arrays = append(arrays, c.compute(func(t *thread) value { return allocate(t, t.get(count).Bits*word.size) }))
	}
	return arrays
}

func (c *compiler) slot(array, index register) register {
	return c.compute(func(t *thread) value { return t.get(array).offsetBy(t.get(index), word.size) })
}

// inline compiles a region that gives one value.
func (c *compiler) inline(r *mlir.Region, args ...register) register {
	result := c.temporary()
	c.region(r, args, c.into([]register{result}))
	return result
}

// enter makes a thread's private copies, and returns them as the arguments of the construct's region.
func (c *compiler) enter(of clauses, slots []register, own register) []register {
	var privates, reductions []register
	for _, p := range of.privates {
		privates = append(privates, c.privatise(p))
	}
	for i, r := range of.reductions {
		reductions = append(reductions, c.slot(slots[i], own))
		c.store(reductions[i], c.inline(r.neutral, c.constant(poison)), r.layout, checker.Plain)
	}
	if of.reductionsFirst {
		return append(reductions, privates...)
	}
	return append(privates, reductions...)
}

// dispose runs the dealloc regions of the private copies that enter made.
func (c *compiler) dispose(of clauses, args []register) {
	if of.reductionsFirst {
		args = args[len(of.reductions):]
	}
	for i, p := range of.privates {
		c.region(p.recipe.Regions[2], args[i:i+1], nil)
	}
}

// withCopies compiles the body between the making of a thread's private copies and their end.
func (c *compiler) withCopies(of clauses, slots []register, own register, body func(args []register)) {
	args := c.enter(of, slots, own)
	if of.barrier {
		c.barrier()
	}
	body(args)
	c.dispose(of, args)
}

func (c *compiler) privatise(p private) (own register) {
	original := c.reg(p.original)
	first := p.recipe.Regions[0]
	copying := p.recipe.Regions[1]
	if len(first.Blocks) > 0 && len(first.Blocks[0].Args) == 1 { // before LLVM 20, it allocates too
		own = c.inline(first, original)
	} else {
		size := layoutOf(mlir.Type(p.recipe.Properties.Get("type"))).size
		own = c.compute(func(t *thread) value { return t.allocate(size, size) })
		c.region(first, []register{original, own}, c.into([]register{own}))
	}
	c.region(copying, []register{original, own}, nil)
	return own
}

// reduce combines the private copies into the original variables.
func (c *compiler) reduce(of clauses, slots []register, count register) {
	for i, r := range of.reductions {
		original := c.address(r.original)
		c.store(original, c.combine(r, c.load(original, r.layout, checker.Plain), slots[i], count), r.layout, checker.Plain)
	}
}

// combine reduces a value and those in the slots to one. OpenMP takes a combiner to be
// commutative and associative. That of floats is only the first, so they are grouped in every way.
func (c *compiler) combine(r reduction, first, slots, count register) register {
	list := c.compute(func(t *thread) value { return aggregate(t.get(first)) })
	items := func(t *thread) []value { return *t.get(list).parts }
	add := func(item register) {
		c.emit(func(t *thread) { t.set(list, aggregate(append(slices.Clone(items(t)), t.get(item))...)) })
	}
	// remove takes out any item from that place on, but for the last ones to spare.
	remove := func(from register, spare int) (item, place register) {
		which := c.choose(func(t *thread) int {
			return map[bool]int{false: 1, true: len(items(t)) - int(t.get(from).Bits) - spare}[r.float]
		})
		place = c.compute(func(t *thread) value { return number(t.get(from).Bits + t.get(which).Bits) })
		return c.compute(func(t *thread) value {
			i := int(t.get(place).Bits)
			item := items(t)[i]
			t.set(list, aggregate(slices.Delete(slices.Clone(items(t)), i, i+1)...))
			return item
		}), place
	}
	c.countTo(c.constant(number(0)), count, func(i register) { add(c.load(c.slot(slots, i), r.layout, checker.Plain)) })
	c.while(func(t *thread) bool { return len(items(t)) > 1 }, func() {
		left, place := remove(c.constant(number(0)), 1)
		right, _ := remove(place, 0)
		add(c.inline(r.combiner, left, right))
	})
	return c.compute(func(t *thread) value { return items(t)[0] })
}
