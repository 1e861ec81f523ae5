package semantics

import (
	"slices"

	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/mlir"
)

// This file has OpenMP's data-sharing clauses: it makes and ends the private copies of variables.

func init() {
	define("omp.threadprivate", func(c *compiler, op *mlir.Op) {
		original := c.reg(op.Operands[0])
		c.settle()
		c.result(op, func(t *thread) value {
			if t.host() == 0 { // the initial thread
				return t.get(original)
			}
			return t.ownCopy(t.get(original))
		})
	})
}

type private struct {
	original   *mlir.Value
	privatiser *mlir.Op // its omp.private
}

func (c *compiler) privatesOf(op *mlir.Op, originals []*mlir.Value) (privates []private) {
	for i, declared := range c.declarationsOf(op, len(originals), "omp.private", "private_syms", "privatizers") {
		privates = append(privates, private{original: originals[i], privatiser: declared})
	}
	return privates
}

// privateCopies has the addresses of those of one thread or task, clause by clause.
type privateCopies struct {
	inReductions, privates, reductions []register
	inSlots                            bool // whether one thread will combine the reductions of all
}

// arguments returns them in the order in which the construct's region takes them.
func (p privateCopies) arguments(of clauses) []register {
	if of.reductionsFirst {
		return slices.Concat(p.reductions, p.privates)
	}
	return slices.Concat(p.inReductions, p.privates, p.reductions)
}

// makeCopies makes a thread's private copies. If there are slots, it has those with its own number.
func (c *compiler) makeCopies(of clauses, slots []register, own register) privateCopies {
	made := privateCopies{inSlots: slots != nil}
	for _, p := range of.privates {
		made.privates = append(made.privates, c.privatise(p))
	}
	for _, r := range of.inReductions {
		made.inReductions = append(made.inReductions, c.newReductionCopy(r))
	}
	for i, r := range of.reductions {
		if made.inSlots {
			made.reductions = append(made.reductions, c.initialiseByValue(r, c.slot(slots[i], own)))
		} else {
			made.reductions = append(made.reductions, c.newReductionCopy(r))
		}
	}
	return made
}

// endCopies merges the copies of reductions into their originals, and runs the dealloc regions of the others.
func (c *compiler) endCopies(of clauses, made privateCopies) {
	for i, r := range of.inReductions {
		c.mergeInTurn(r, made.inReductions[i])
	}
	for i, r := range of.reductions {
		switch {
		case of.isSIMD:
			c.merge(r, made.reductions[i])
		case !made.inSlots:
			c.mergeInTurn(r, made.reductions[i])
		}
	}
	for i, p := range of.privates {
		c.region(p.privatiser.Regions[2], made.privates[i:i+1], nil)
	}
}

// withCopies compiles the body between the making of a thread's private copies and their end.
func (c *compiler) withCopies(of clauses, slots []register, own register, body func(args []register)) {
	made := c.makeCopies(of, slots, own)
	if of.barrier {
		c.barrier()
	}
	body(made.arguments(of))
	c.endCopies(of, made)
}

// newVariable returns the address of one that has no value yet.
func (c *compiler) newVariable(l layout) register {
	return c.compute(func(t *thread) value { return t.allocate(l.size, l.innermost().size) })
}

// privatise returns the address of a new private copy, which the init and copy regions have filled.
func (c *compiler) privatise(p private) (own register) {
	original := c.reg(p.original)
	initialiser := p.privatiser.Regions[0]
	copier := p.privatiser.Regions[1]
	if len(initialiser.Blocks) > 0 && len(initialiser.Blocks[0].Args) == 1 { // before LLVM 20, it allocates too
		own = c.inline(initialiser, original)
	} else {
		own = c.newVariable(layoutOf(mlir.Type(p.privatiser.Properties.Get("type"))))
		c.region(initialiser, []register{original, own}, c.yieldInto([]register{own}))
	}
	c.region(copier, []register{original, own}, c.yieldInto([]register{own}))
	return own
}

// A copyprivate is a variable that the thread which ran an omp.single gives to the others.
type copyprivate struct {
	variable *mlir.Value
	assign   string // the function that takes where to copy to, and then where from
}

func (c *compiler) copyprivatesOf(op *mlir.Op, variables []*mlir.Value) (all []copyprivate) {
	for i, declared := range c.declarationsOf(op, len(variables), ".func", "copyprivate_syms", "copyprivate_funcs") {
		if !hasBody(declared) || isMemref(variables[i].Type) {
			unsupported("copyprivate is supported only for a pointer, with a function that the program defines")
		}
		all = append(all, copyprivate{variable: variables[i], assign: nameOf(declared)})
	}
	return all
}

// broadcast copies variables from the thread that is the source to the rest of its team.
// The construct's own barrier then keeps the source from changing them too early.
func (c *compiler) broadcast(variables []copyprivate, isSource register) {
	if len(variables) == 0 {
		return
	}
	sources := c.compute(func(t *thread) value { return t.teamMemory(uint64(len(variables)) * word.size) })
	sourceOf := func(i int) register { return c.slot(sources, c.constant(number(uint64(i)))) }
	c.when(func(t *thread) bool { return t.get(isSource).Bits != 0 }, func() {
		for i, v := range variables {
			c.store(sourceOf(i), c.reg(v.variable), word, checker.Plain)
		}
	})
	c.barrier()
	c.when(func(t *thread) bool { return t.get(isSource).Bits == 0 }, func() {
		for i, v := range variables {
			args := []register{c.reg(v.variable), c.load(sourceOf(i), word, checker.Plain)}
			c.emit(func(t *thread) { t.call(c.functions[v.assign], t.all(args), nil) })
		}
	})
}
