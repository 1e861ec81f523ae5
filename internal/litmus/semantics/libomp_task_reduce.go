package semantics

import (
	"fmt"
	"slices"

	"github.com/irsift/irsift/internal/mlir"
)

// This file models task reductions. libomp has a private copy for each thread, and this has one for each deferred task.
// That gives the same result only if the combiner is associative, so with floats the set is not complete.

// A taskReduction is a kmp_taskred_input_t.
type taskReduction struct {
	shared, original                value
	size                            uint64
	initialiser, finisher, combiner value
}

// A taskCopy is a private copy. A task has its ancestors' too, by whose addresses it may name the variable.
type taskCopy struct {
	of      *taskReduction
	pointer value
	owner   int
}

// A leftover is what a finished task leaves for the end of its taskgroup. Its header has the number of that.
type leftover struct {
	copies  []taskCopy
	started []startedTask
}

func (g *taskGroup) reducesNothing() bool {
	return g == nil || len(g.reductions) == 0 && g.outer.reducesNothing()
}

func init() {
	defineFunction("__kmpc_taskred_init", 3, func(t *thread, args []register) value {
		return t.addReductions(args[1], args[2])
	})
	defineFunction("__kmpc_taskred_modifier_init", 5, func(t *thread, args []register) value {
		t.startGroup()
		return t.addReductions(args[3], args[4])
	})
	defineRoutine("__kmpc_task_reduction_modifier_fini", 0, func(c *compiler, _ libraryCall) { c.endGroup() })
	defineRoutine("__kmpc_task_reduction_get_th_data", 3, func(c *compiler, call libraryCall) {
		own := c.temporary()
		c.callBack(func(t *thread) (value, []value) { return t.findCopy(call.args[2], own) })
		c.setReturn(call, func(t *thread) value { return t.get(own) })
	})
}

// addReductions returns a handle of the taskgroup, which nothing here needs.
func (t *thread) addReductions(count, inputs register) value {
	const inputSize = 56
	if t.runtime.group == nil {
		undefined("a task reduction is in no taskgroup")
	}
	group := *t.runtime.group
	group.reductions = slices.Clip(group.reductions)
	for i := range t.branchOn(count) {
		field := func(index uint64) value {
			return number(t.field(t.get(inputs), i*inputSize+index*word.size, word.size))
		}
		r := &taskReduction{
			shared: field(0), original: field(1), size: field(2).Bits,
			initialiser: field(3), finisher: field(4), combiner: field(5),
		}
		if t.size > 1 && t.module.computesWithFloats(t.codeAt(r.combiner).definition, map[*mlir.Op]bool{}) {
			t.sampled = fmt.Sprintf("line %d: a task reduction of floats was combined in only one order", t.line())
		}
		group.reductions = append(group.reductions, r)
	}
	t.runtime.group = &group
	return t.module.unknownObject("libomp's taskgroup")
}

var rounding = byName(map[string]bool{"llvm.fadd llvm.fsub llvm.fmul llvm.fdiv llvm.intr.fmuladd": true})

func (m *Module) computesWithFloats(function *mlir.Op, seen map[*mlir.Op]bool) bool {
	if function == nil || seen[function] {
		return false
	}
	seen[function] = true
	for op := range function.All() {
		if rounding[op.Name] || m.computesWithFloats(m.symbols[symbol(op.Properties.Get("callee"))], seen) {
			return true
		}
	}
	return false
}

// reductionOf returns the innermost one whose variable, or a copy of it, is at the address.
func (t *thread) reductionOf(address uint64) *taskReduction {
	for g := t.runtime.group; g != nil; g = g.outer {
		for _, r := range g.reductions {
			if r.shared.Bits == address {
				return r
			}
		}
	}
	for _, c := range t.runtime.copies {
		if c.pointer.Bits == address {
			return c.of
		}
	}
	return nil
}

// findCopy puts the task's copy of a variable in the register. If that is new, it returns the call that initialises it.
func (t *thread) findCopy(variable, own register) (initialiser value, args []value) {
	if t.size == 1 {
		t.set(own, t.get(variable))
		return value{}, nil
	}
	r := t.reductionOf(t.branchOn(variable))
	if r == nil {
		unsupported("a task's in_reduction names a variable that no taskgroup around its creation reduces")
	}
	if i := slices.IndexFunc(t.runtime.copies, func(c taskCopy) bool { return c.of == r && c.owner == t.id }); i >= 0 {
		t.set(own, t.runtime.copies[i].pointer)
		return value{}, nil
	}
	t.set(own, t.allocateAs(zeroed, r.size, 0))
	t.runtime.copies = append(slices.Clip(t.runtime.copies), taskCopy{of: r, pointer: t.get(own), owner: t.id})
	return r.initialiser, []value{t.get(own), r.original}
}

func (t *thread) ownLeftover(first int) leftover {
	isInherited := func(c taskCopy) bool { return c.owner != t.id }
	return leftover{
		copies:  slices.DeleteFunc(slices.Clone(t.runtime.copies), isInherited),
		started: t.runtime.started[first:],
	}
}

// leaveCopies ends a deferred task.
func (t *thread) leaveCopies() {
	if !t.runtime.group.reducesNothing() {
		t.module.leftovers = append(t.module.leftovers, t.ownLeftover(0))
		t.write(header(t.runtime.current.descriptor).plus(headerLeftover), word.size, fromInt(len(t.module.leftovers)))
	}
}

// gather returns a call's operands for each copy of the innermost taskgroup's variables, in a task and its descendants.
func (t *thread) gather(from leftover) (copies []value) {
	for _, c := range from.copies {
		if slices.Contains(t.runtime.group.reductions, c.of) {
			copies = append(copies, aggregate(c.pointer, c.of.shared, c.of.combiner, c.of.finisher))
		}
	}
	for _, task := range from.started {
		if number := t.read(header(task.descriptor).plus(headerLeftover), word.size).Bits; number > 0 {
			copies = append(copies, t.gather(t.module.leftovers[number-1])...)
		}
	}
	return copies
}

func (c *compiler) combineTaskCopies() {
	const private, shared, combiner, finisher = 0, 1, 2, 3
	c.when(func(t *thread) bool { return len(t.runtime.group.reductions) > 0 }, func() {
		copies := c.compute(func(t *thread) value {
			return aggregate(t.gather(t.ownLeftover(t.runtime.group.first))...)
		})
		count := c.compute(func(t *thread) value { return fromInt(len(*t.get(copies).parts)) })
		c.countTo(c.constant(number(0)), count, func(i register) {
			part := func(t *thread, which int) value { return t.get(copies).part(int(t.get(i).Bits)).part(which) }
			c.callBack(func(t *thread) (value, []value) {
				return part(t, combiner), []value{part(t, shared), part(t, private)}
			})
			c.callBack(func(t *thread) (value, []value) { return part(t, finisher), []value{part(t, private)} })
		})
	})
}
