package semantics

import (
	"math"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/mlir"
)

func (v value) offsetBy(bytes value, scale uint64) value {
	return value{Value: checker.Value{Bits: v.Bits + bytes.Bits*scale, Poison: v.Poison || bytes.Poison, Deps: v.Deps.With(bytes.Deps)}}
}

// members compiles something for each part of an aggregate in memory.
func (c *compiler) members(pointer register, l layout, each func(i int, at register, member layout)) {
	if l.length() > maxParts {
		unsupported("an aggregate has more than %d parts", maxParts)
	}
	for i := range l.length() {
		member, offset := l.member(i)
		each(i, c.compute(func(t *thread) value { return t.get(pointer).offsetBy(number(offset), 1) }), member)
	}
}

// piecewise stands for the order of a part of an atomic access to an aggregate, which is no one cell.
// That is a plain access, for as long as threads do not compete for it.
const piecewise = checker.SeqCst + 1

func orderOfParts(whole checker.Order) checker.Order {
	if whole == checker.Plain {
		return whole
	}
	return piecewise
}

func (c *compiler) load(pointer register, l layout, order checker.Order) register {
	if l.bits == 0 {
		var parts []register
		c.members(pointer, l, func(_ int, at register, member layout) {
			parts = append(parts, c.load(at, member, orderOfParts(order)))
		})
		return c.compute(func(t *thread) value { return aggregate(t.all(parts)...) })
	}
	loaded := c.temporary()
	c.emit(func(t *thread) { t.act(t.access(checker.Read, order, t.get(pointer), l.size), loaded) })
	return loaded
}

func (c *compiler) store(pointer, stored register, l layout, order checker.Order) {
	if l.bits == 0 {
		c.members(pointer, l, func(i int, at register, member layout) {
			c.store(at, c.compute(func(t *thread) value { return t.get(stored).part(i) }), member, orderOfParts(order))
		})
		return
	}
	c.emit(func(t *thread) {
		a := t.access(checker.Write, order, t.get(pointer), l.size)
		a.Value = t.get(stored).Value
		// Without a race, only an atomic write or one under a lock can be seen while a loop goes on.
		t.writes += mix(mix(0, a.Address.Bits), a.Value.Bits)
		if order != checker.Plain || t.locks > 0 {
			t.effects++
		}
		t.act(a, nowhere)
	})
}

// A change gives an update's new value, or false if it writes none.
type change func(t *thread, old checker.Value) (checker.Value, bool)

// update returns the old value and the new.
func (c *compiler) update(pointer register, l layout, order, failure checker.Order, changed change) (before, after register) {
	before = c.temporary()
	c.emit(func(t *thread) {
		a := t.access(checker.Update, order, t.get(pointer), l.size)
		a.Failure, a.Change = failure, func(old checker.Value) (checker.Value, bool) { return changed(t, old) }
		t.act(a, before)
	})
	return before, c.compute(func(t *thread) value {
		t.failed = nil
		updated, writes := changed(t, t.get(before).Value)
		if t.failed != nil { // only now is it known that the execution reads that value
			panic(*t.failed)
		}
		t.acting = false
		if writes && updated.Bits != t.get(before).Bits {
			t.effects++
		}
		return value{Value: updated}
	})
}

// changeBy returns the change of a named operator, or of "xchg".
func changeBy(name string, l layout, operand register) change {
	if name != "xchg" && operators[name] == nil {
		unsupported("this kind of atomic update is not supported")
	}
	return func(t *thread, old checker.Value) (checker.Value, bool) {
		if name == "xchg" {
			return t.get(operand).Value, true
		}
		return operators[name].apply(l, l, old, t.get(operand).Value), true
	}
}

// changeIn returns the change that a region computes from the old value.
func (c *compiler) changeIn(r *mlir.Region) change {
	for op := range r.Op.All() {
		if op != r.Op && !isPure(op) {
			unsupported("an atomic update's region has %s in it", op.Name)
		}
	}
	old, updated, loops := c.temporary(), c.temporary(), c.loops
	code := c.aside(func() {
		c.region(r, []register{old}, c.into([]register{updated}))
		c.emit(func(t *thread) { t.acting = true })
	})
	if c.loops > loops {
		unsupported("an atomic update's region has a loop in it")
	}
	return func(t *thread, from checker.Value) (checker.Value, bool) {
		t.set(old, value{Value: from})
		t.evaluate(code)
		return t.get(updated).Value, t.failed == nil
	}
}

// isPure reports whether the operation itself only computes.
func isPure(op *mlir.Op) bool {
	dialect, name, _ := strings.Cut(op.Name, ".")
	return dialect == "arith" || dialect == "cf" || operators[name] != nil || conversions[name] != nil || strings.HasPrefix(name, "mlir.") || pureOperations[op.Name]
}

var pureOperations = byName(map[string]bool{
	`llvm.icmp llvm.fcmp llvm.select llvm.extractvalue llvm.insertvalue llvm.getelementptr llvm.br llvm.cond_br scf.if scf.yield omp.yield
	omp.terminator memref.atomic_yield memref.get_global memref.extract_aligned_pointer_as_index builtin.unrealized_conversion_cast`: true,
})

func (c *compiler) fill(pointer register, size func(*thread) uint64, with func(*thread) checker.Value) {
	c.emit(func(t *thread) {
		a := t.access(checker.Fill, checker.Plain, t.get(pointer), size(t))
		a.Value = with(t)
		t.effects += 1
		t.act(a, nowhere)
	})
}

func (c *compiler) free(pointer register) {
	c.fill(pointer, func(t *thread) uint64 { return t.objectAt(t.get(pointer)).size }, func(*thread) checker.Value { return poison.Value })
	c.emit(func(t *thread) {
		if t.get(pointer).Bits != 0 {
			t.freed = append(slices.Clip(t.freed), t.objectAt(t.get(pointer)))
		}
	})
}

// llvmOrder reads one of the LLVM dialect's orderings. Unordered counts as relaxed.
func llvmOrder(op *mlir.Op, property string) checker.Order {
	if !op.Properties.Has(property) {
		return checker.Plain
	}
	orders := []checker.Order{checker.Plain, checker.Relaxed, checker.Relaxed, 4: checker.Acquire, checker.Release, checker.AcqRel, checker.SeqCst}
	if op.Properties.Get("syncscope") == `"singlethread"` {
		return checker.Plain
	}
	return orders[integer(op.Properties.Get(property))]
}

var llvmUpdates = strings.Fields("xchg add sub and nand or xor maxsi minsi maxui minui fadd fsub maxnumf minnumf")

func nth(names []string, attribute string) string {
	if i := integer(attribute); i < len(names) {
		return names[i]
	}
	return ""
}

func (c *compiler) give(op *mlir.Op, results ...register) { c.move(c.regs(op.Results), results) }

func init() {
	define("llvm.alloca", func(c *compiler, op *mlir.Op) {
		count := c.reg(op.Operands[0])
		l := layoutOf(mlir.Type(op.Properties.Get("elem_type")))
		element := l
		for element.count > 0 {
			element = element.fields[0]
		}
		c.result(op, func(t *thread) value { return t.allocate(min(t.decide(count), math.MaxInt32)*l.size, element.size) })
	})
	define("llvm.mlir.addressof", func(c *compiler, op *mlir.Op) {
		name := symbol(op.Properties.Get("global_name"))
		c.result(op, func(t *thread) value { return t.program.global(name) })
	})
	define("llvm.getelementptr", (*compiler).elementPointer)
	define("llvm.load", (*compiler).llvmLoad)
	define("llvm.store", func(c *compiler, op *mlir.Op) {
		c.store(c.reg(op.Operands[1]), c.reg(op.Operands[0]), layoutOf(op.Operands[0].Type), llvmOrder(op, "ordering"))
	})
	define("llvm.fence", func(c *compiler, op *mlir.Op) {
		c.act(checker.Action{Kind: checker.Fence, Order: llvmOrder(op, "ordering")})
	})
	define("llvm.atomicrmw", func(c *compiler, op *mlir.Op) {
		l := layoutOf(op.Results[0].Type)
		order := max(checker.Relaxed, llvmOrder(op, "ordering"))
		old, _ := c.update(c.reg(op.Operands[0]), l, order, order, changeBy(nth(llvmUpdates, op.Properties.Get("bin_op")), l, c.reg(op.Operands[1])))
		c.give(op, old)
	})
	define("llvm.cmpxchg", (*compiler).compareAndSwap)
	define("llvm.intr.memset", func(c *compiler, op *mlir.Op) {
		r := c.regs(op.Operands)
		c.fill(r[0], func(t *thread) uint64 { return t.decide(r[2]) }, func(t *thread) checker.Value { return t.get(r[1]).Value })
	})
	define("llvm.intr.assume", func(c *compiler, op *mlir.Op) {
		holds := c.reg(op.Operands[0])
		c.emit(func(t *thread) {
			if v := t.get(holds); v.Bits == 0 && !v.Poison {
				undefined("what llvm.intr.assume is given does not hold")
			}
		})
	})
	define("llvm.intr.stacksave", func(c *compiler, op *mlir.Op) { c.result(op, func(*thread) value { return value{} }) })
	define("llvm.intr.stackrestore llvm.intr.lifetime.start llvm.intr.lifetime.end "+
		"llvm.intr.experimental.noalias.scope.decl",
		func(*compiler, *mlir.Op) {})
}

func (c *compiler) llvmLoad(op *mlir.Op) {
	pointer := c.reg(op.Operands[0])
	l := layoutOf(op.Results[0].Type)
	order := llvmOrder(op, "ordering")
	if c.IsLLVMIR && order == checker.Plain && !c.used[op.Results[0]] {
		// It may race. The checker can tell that of only so many reads of a thread, so it is spared this one.
		c.emit(func(t *thread) { t.access(checker.Read, order, t.get(pointer), l.size) })
		return
	}
	c.give(op, c.load(pointer, l, order))
}

func (c *compiler) elementPointer(op *mlir.Op) {
	pointer := c.reg(op.Operands[0])
	given := op.Operands[1:]
	l := layout{fields: []layout{layoutOf(mlir.Type(op.Properties.Get("elem_type")))}}
	for _, index := range integers(op.Properties.Get("rawConstantIndices")) {
		base := pointer
		if index != math.MinInt32 {
			var offset uint64
			l, offset = l.member(index)
			pointer = c.compute(func(t *thread) value { return t.get(base).offsetBy(number(offset), 1) })
			continue
		}
		r := c.reg(given[0])
		width := layoutOf(given[0].Type)
		stride := l.fields[0].size
		l = l.fields[0]
		given = given[1:]
		pointer = c.compute(func(t *thread) value {
			i := t.get(r)
			i.Bits = uint64(width.signed(i.Bits))
			return t.get(base).offsetBy(i, stride)
		})
	}
	c.give(op, pointer)
}

func (c *compiler) compareAndSwap(op *mlir.Op) {
	r := c.regs(op.Operands)
	l := layoutOf(op.Operands[1].Type)
	spurious := c.choose(func(*thread) int { return map[bool]int{false: 1, true: 2}[op.Properties.Has("weak")] })
	swaps := func(t *thread, old checker.Value) bool {
		return old.Bits == t.get(r[1]).Bits && t.get(spurious).Bits == 0
	}
	order := max(checker.Relaxed, llvmOrder(op, "success_ordering"))
	failure := max(checker.Relaxed, llvmOrder(op, "failure_ordering"))
	old, _ := c.update(r[0], l, order, failure, func(t *thread, old checker.Value) (checker.Value, bool) { return t.get(r[2]).Value, swaps(t, old) })
	c.result(op, func(t *thread) value {
		expected, swapped := t.get(r[1]), t.get(old)
		swapped.Bits, swapped.Poison, swapped.Deps = 0, swapped.Poison || expected.Poison, swapped.Deps.With(expected.Deps)
		if swaps(t, t.get(old).Value) {
			swapped.Bits = 1
		}
		return aggregate(t.get(old), swapped)
	})
}
