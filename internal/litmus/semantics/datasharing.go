package semantics

import (
	"slices"

	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/mlir"
)

// This file has OpenMP's data-sharing clauses: it makes the private copies of variables, and reduces them.

// allocateSlots makes, for each reduction, an array of the threads' private copies.
func (c *compiler) allocateSlots(of clauses, count register, allocate func(t *thread, bytes uint64) value) []register {
	var arrays []register
	for _, r := range of.reductions {
		if r.isAggregate() {
			unsupported("a reduction of an aggregate is not supported")
		}
		arrays = append(arrays, c.compute(func(t *thread) value { return allocate(t, t.get(count).Bits*word.size) }))
	}
	return arrays
}

func (c *compiler) slot(array, index register) register {
	return c.compute(func(t *thread) value { return t.get(array).offsetBy(t.get(index), word.size) })
}

// makeCopies makes a thread's private copies, and returns them as the arguments of the construct's region.
func (c *compiler) makeCopies(of clauses, slots []register, own register) []register {
	var privates, reductions []register
	for _, p := range of.privates {
		privates = append(privates, c.privatise(p))
	}
	for i, r := range of.reductions {
		reductions = append(reductions, c.slot(slots[i], own))
		c.store(reductions[i], c.inline(r.initialiser, c.constant(poison)), r.layout, checker.Plain)
	}
	if of.reductionsFirst {
		return append(reductions, privates...)
	}
	return append(privates, reductions...)
}

// deallocCopies runs the dealloc regions of the private copies that enter made.
func (c *compiler) deallocCopies(of clauses, args []register) {
	if of.reductionsFirst {
		args = args[len(of.reductions):]
	}
	for i, p := range of.privates {
		c.region(p.privatiser.Regions[2], args[i:i+1], nil)
	}
}

// withCopies compiles the body between the making of a thread's private copies and their end.
func (c *compiler) withCopies(of clauses, slots []register, own register, body func(args []register)) {
	args := c.makeCopies(of, slots, own)
	if of.barrier {
		c.barrier()
	}
	body(args)
	c.deallocCopies(of, args)
}

// privatise returns the address of a new private copy, which the init and copy regions have filled.
func (c *compiler) privatise(p private) (own register) {
	original := c.reg(p.original)
	initialiser := p.privatiser.Regions[0]
	copier := p.privatiser.Regions[1]
	if len(initialiser.Blocks) > 0 && len(initialiser.Blocks[0].Args) == 1 { // before LLVM 20, it allocates too
		own = c.inline(initialiser, original)
	} else {
		size := layoutOf(mlir.Type(p.privatiser.Properties.Get("type"))).size
		own = c.compute(func(t *thread) value { return t.allocate(size, size) })
		c.region(initialiser, []register{original, own}, c.yieldInto([]register{own}))
	}
	c.region(copier, []register{original, own}, nil)
	return own
}

// reduce combines the private copies into the original variables.
func (c *compiler) reduce(of clauses, slots []register, count register) {
	for i, r := range of.reductions {
		original := c.address(r.original)
		total := c.combine(r, c.load(original, r.layout, checker.Plain), slots[i], count)
		c.store(original, total, r.layout, checker.Plain)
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
	// remove takes out the item at from or, of floats, any later one but for the last ones to spare.
	remove := func(from register, spare int) (item, place register) {
		which := c.choose(func(t *thread) int {
			if !r.float {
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
		add(c.load(c.slot(slots, i), r.layout, checker.Plain))
	})
	c.while(func(t *thread) bool { return len(items(t)) > 1 }, func() {
		left, place := remove(c.constant(number(0)), 1)
		right, _ := remove(place, 0)
		add(c.inline(r.combiner, left, right))
	})
	return c.compute(func(t *thread) value { return items(t)[0] })
}
