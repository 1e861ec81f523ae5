package interpret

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
	reductionsFirst bool          // among its region's arguments, as LLVM 19 has them
	numbers         []*mlir.Value // such as num_threads, or a chunk's size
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

// clausesOf goes by types and symbols, since the groups of operands differ between LLVM's versions.
func (c *compiler) clausesOf(op *mlir.Op) (found clauses) {
	var pointers []*mlir.Value
	for _, operand := range op.Operands {
		if strings.HasPrefix(string(operand.Type), "!llvm.ptr") || isMemref(operand.Type) {
			pointers = append(pointers, operand)
		} else {
			found.numbers = append(found.numbers, operand)
		}
	}
	symbols := func(names ...string) []string { return split(strings.Trim(property(op, names...), "[]")) }
	privates, reductions := symbols("private_syms", "privatizers"), symbols("reduction_syms", "reductions")
	switch {
	case strings.Contains(property(op, "reduction_byref", "reduction_vars_byref"), "true"):
		unsupported("%s has a reduction by reference, which is not supported", op.Name)
	case property(op, "depend_kinds", "depends") != "":
		unsupported("%s has a depend clause, which is not supported", op.Name)
	case len(pointers) != len(privates)+len(reductions):
		unsupported("%s has an allocate, copyprivate, detach, in_reduction or linear clause, which is not supported", op.Name)
	}
	if found.reductionsFirst = op.Properties.Has("privatizers"); found.reductionsFirst {
		pointers = slices.Concat(pointers[len(reductions):], pointers[:len(reductions)])
	}
	for _, name := range slices.Concat(privates, reductions) {
		if c.symbols[symbol(name)] == nil { // the verifier does not look at those of every construct
			unsupported("%s refers to %s, which is not declared", op.Name, name)
		}
	}
	for i, name := range privates {
		found.privates = append(found.privates, private{pointers[i], c.symbols[symbol(name)]})
	}
	for i, name := range reductions {
		declared := c.symbols[symbol(name)]
		regions := slices.DeleteFunc(slices.Clone(declared.Regions), func(r *mlir.Region) bool { return len(r.Blocks) == 0 })
		found.reductions = append(found.reductions, reduction{layoutOf(mlir.Type(declared.Properties.Get("type"))), pointers[len(privates)+i], regions[0], regions[1]})
	}
	return found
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

func (c *compiler) privatise(p private) (own register) {
	original, first, copying := c.reg(p.original), p.recipe.Regions[0], p.recipe.Regions[1]
	if len(first.Blocks) > 0 && len(first.Blocks[0].Args) == 1 { // before LLVM 20, it allocates too
		own = c.inline(first, original)
	} else {
		size := layoutOf(mlir.Type(p.recipe.Properties.Get("type"))).size
		own = c.compute(func(t *thread) value { return t.allocate(size, size) })
		c.region(first, []register{original, own}, nil)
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
