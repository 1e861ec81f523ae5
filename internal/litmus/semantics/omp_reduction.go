package semantics

import (
	"slices"

	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/mlir"
)

// This file has reductions. Where a team waits for a reduction of numbers, its copies lie in slots, and one
// thread combines them all. Any other copy is merged into the original by its own thread, in turn with the rest.

// A reduction is one variable of a clause, with the regions of its omp.declare_reduction.
type reduction struct {
	layout
	original    *mlir.Value
	byReference bool // whether the regions take addresses, and not values

	allocator, initialiser, combiner, cleanup *mlir.Region
}

// reductionsOf reads the clause reduction, in_reduction or task_reduction.
func (c *compiler) reductionsOf(op *mlir.Op, clause string, originals []*mlir.Value) (reductions []reduction) {
	byReference := elements(property(op, clause+"_byref", clause+"_vars_byref"))
	for i, declared := range c.declarationsOf(op, len(originals), "omp.declare_reduction", clause+"_syms", clause+"s") {
		r := reductionOf(declared)
		r.original = originals[i]
		r.byReference = i < len(byReference) && byReference[i] == "true"
		if !r.byReference && len(r.allocator.Blocks)+len(r.cleanup.Blocks) > 0 {
			unsupported("a reduction by value that allocates or cleans up is not supported")
		}
		reductions = append(reductions, r)
	}
	return reductions
}

// reductionOf leaves out two regions: atomic, which does what the combiner does, and data_ptr_ptr, which is for GPUs.
func reductionOf(declared *mlir.Op) reduction {
	const (
		withoutAlloc = 4 // init, combiner, atomic and cleanup, as in LLVM 19
		mostRegions  = 6 // alloc, those four, and data_ptr_ptr
	)
	regions := declared.Regions
	if len(regions) == withoutAlloc {
		regions = append([]*mlir.Region{{}}, regions...)
	}
	if len(regions) > mostRegions {
		unsupported("omp.declare_reduction has a region that is not supported")
	}
	return reduction{
		layout:      layoutOf(mlir.Type(declared.Properties.Get("type"))),
		allocator:   regions[0],
		initialiser: regions[1],
		combiner:    regions[2],
		cleanup:     regions[4],
	}
}

// isOfNumber reports whether a copy fits a slot.
func (r reduction) isOfNumber() bool {
	return !r.byReference && !r.isAggregate() && r.size <= word.size
}

// allocateSlots makes, for each reduction, an array of the threads' copies. It returns nil unless all fit.
func (c *compiler) allocateSlots(of clauses, count register, allocate func(t *thread, bytes uint64) value) []register {
	if slices.ContainsFunc(of.reductions, func(r reduction) bool { return !r.isOfNumber() }) {
		return nil
	}
	var arrays []register
	for range of.reductions {
		arrays = append(arrays, c.compute(func(t *thread) value { return allocate(t, t.get(count).Bits*word.size) }))
	}
	return arrays
}

func (c *compiler) slot(array, index register) register { return c.slotFor(word, array, index) }

// slotSize is that of a word, unless the type needs more.
func (l layout) slotSize() uint64 { return max(l.size, word.size) }

func (c *compiler) slotFor(l layout, array, index register) register {
	return c.compute(func(t *thread) value { return t.get(array).offsetBy(t.get(index), l.slotSize()) })
}

// newReductionCopy returns the address of a copy that has its first value.
func (c *compiler) newReductionCopy(r reduction) register {
	switch {
	case !r.byReference:
		return c.initialiseByValue(r, c.newVariable(r.layout))
	case len(r.allocator.Blocks) == 0: // then the init region allocates
		return c.inline(r.initialiser, c.reg(r.original))
	}
	original := c.reg(r.original)
	return c.inline(r.initialiser, original, c.inline(r.allocator, original))
}

// initialiseByValue gives the copy at an address its first value, and returns the address.
func (c *compiler) initialiseByValue(r reduction, own register) register {
	original := c.constant(poison)
	if r.startsFromOriginal() { // only then, since the read may race
		original = c.load(c.address(r.original), r.layout, checker.Plain)
	}
	c.store(own, c.inline(r.initialiser, original), r.layout, checker.Plain)
	return own
}

func (r reduction) startsFromOriginal() bool {
	for op := range r.initialiser.Op.All() {
		if slices.Contains(op.Operands, r.initialiser.Blocks[0].Args[0]) {
			return true
		}
	}
	return false
}

// merge combines one copy into the original, and ends the copy.
func (c *compiler) merge(r reduction, own register) {
	original := c.address(r.original)
	if r.byReference {
		c.region(r.combiner, []register{original, own}, nil)
		c.region(r.cleanup, []register{own}, nil)
		return
	}
	soFar := c.load(original, r.layout, checker.Plain)
	total := c.inline(r.combiner, soFar, c.load(own, r.layout, checker.Plain))
	c.store(original, total, r.layout, checker.Plain)
}

// largestTeamInTurn is the largest whose threads libomp has merge their copies one by one.
const largestTeamInTurn = 4

// mergeInTurn is merge for an original that other threads merge into too, in any order.
func (c *compiler) mergeInTurn(r reduction, own register) {
	if r.rounds() {
		c.emit(func(t *thread) {
			if t.size > largestTeamInTurn {
				unsupported("this reduction of floats is not supported for more than %d threads", largestTeamInTurn)
			}
		})
	}
	c.excluding("the reduction @"+nameOf(r.combiner.Op), func() { c.merge(r, own) })
}

var floatType = lazy.Regexp(`^(vector<\d+x)?f\d+`)

// rounds reports whether the result may depend on how the copies are grouped.
func (r reduction) rounds() bool {
	isFloat := func(v *mlir.Value) bool { return floatType().MatchString(string(v.Type)) }
	for op := range r.combiner.Op.All() {
		if slices.ContainsFunc(op.Results, isFloat) {
			return true
		}
	}
	return false
}

// reduce combines the copies in the slots, if there are any, into the original variables.
func (c *compiler) reduce(of clauses, slots []register, count register) {
	for i, copies := range slots {
		r := of.reductions[i]
		original := c.address(r.original)
		total := c.combine(r, c.load(original, r.layout, checker.Plain), copies, count)
		c.store(original, total, r.layout, checker.Plain)
	}
}

// combine reduces a value and those in the slots to one. OpenMP takes a combiner to be
// commutative and associative. That of floats is only the first, so they are grouped in every way.
func (c *compiler) combine(r reduction, first, slots, count register) register {
	isRounded := r.innermost().float
	list := c.compute(func(t *thread) value { return aggregate(t.get(first)) })
	items := func(t *thread) []value { return *t.get(list).parts }
	add := func(item register) {
		c.emit(func(t *thread) { t.set(list, aggregate(append(slices.Clone(items(t)), t.get(item))...)) })
	}
	// remove takes out the item at from or, of floats, any later one but for the last ones to spare.
	remove := func(from register, spare int) (item, place register) {
		which := c.choose(func(t *thread) int {
			if !isRounded {
				return 1
			}
			return len(items(t)) - int(t.get(from).Bits) - spare
		})
		place = c.compute(func(t *thread) value { return number(t.get(from).Bits + t.get(which).Bits) })
		item = c.compute(func(t *thread) value {
			i := int(t.get(place).Bits)
			removed := items(t)[i]
			t.set(list, aggregate(slices.Delete(slices.Clone(items(t)), i, i+1)...))
			return removed
		})
		return item, place
	}
	c.countTo(c.constant(number(0)), count, func(i register) {
		add(c.load(c.slotFor(r.layout, slots, i), r.layout, checker.Plain))
	})
	c.while(func(t *thread) bool { return len(items(t)) > 1 }, func() {
		left, place := remove(c.constant(number(0)), 1)
		right, _ := remove(place, 0)
		add(c.inline(r.combiner, left, right))
	})
	return c.compute(func(t *thread) value { return items(t)[0] })
}
