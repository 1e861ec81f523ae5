package semantics

import (
	"math"

	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/mlir"
)

// This file has branches, calls and returns.

// terminators are those that leave a region, and mean what the operation around it says.
const terminators = `scf.yield scf.condition scf.reduce scf.reduce.return omp.yield omp.terminator
	memref.alloca_scope.return memref.atomic_yield`

func init() {
	define(terminators, func(c *compiler, op *mlir.Op) { c.yield(op) })
	define("scf.execute_region memref.alloca_scope", func(c *compiler, op *mlir.Op) {
		c.region(op.Regions[0], nil, c.yieldInto(c.regs(op.Results)))
	})
	define("cf.br llvm.br", func(c *compiler, op *mlir.Op) { c.branch(op.Successors[0], op.Operands) })
	define("cf.cond_br llvm.cond_br", (*compiler).conditionalBranch)
	define("cf.switch llvm.switch", (*compiler).switchBranch)
	define("scf.if", (*compiler).structuredIf)
	define("scf.index_switch", (*compiler).structuredSwitch)
	define("func.call llvm.call", (*compiler).call)
	define("llvm.invoke", (*compiler).invoke)
	define("func.return llvm.return", (*compiler).functionReturn)
	define("llvm.unreachable", func(*compiler, *mlir.Op) { undefined("a thread comes to llvm.unreachable") })
	define("cf.assert", func(c *compiler, op *mlir.Op) {
		holds := c.reg(op.Operands[0])
		c.emit(func(t *thread) {
			if t.branchOn(holds) == 0 {
				undefined("an assertion fails")
			}
		})
	})
}

func (c *compiler) branch(to *mlir.Block, args []*mlir.Value) {
	c.move(c.regs(to.Args), c.regs(args))
	c.jump(c.labels[to])
}

func (c *compiler) equals(v *mlir.Value, bits uint64) func(*thread) bool {
	r := c.reg(v)
	return func(t *thread) bool { return t.branchOn(r) == bits }
}

func (c *compiler) conditionalBranch(op *mlir.Op) {
	args := op.Operands[1:]
	first := len(op.Successors[0].Args)
	if len(args) == 0 {
		condition := c.reg(op.Operands[0])
		targets := [2]*label{c.labels[op.Successors[1]], c.labels[op.Successors[0]]}
		c.emit(func(t *thread) { t.jump(targets[t.branchOn(condition)&1]) })
		return
	}
	c.when(c.equals(op.Operands[0], 1), func() { c.branch(op.Successors[0], args[:first]) })
	c.branch(op.Successors[1], args[first:])
}

func (c *compiler) switchBranch(op *mlir.Op) {
	flag := op.Operands[0]
	byDefault := op.Operands[1:][:len(op.Successors[0].Args)]
	args := op.Operands[1+len(byDefault):]
	if layoutOf(flag.Type).isWide() {
		unsupported("a switch on more than 64 bits is not supported")
	}
	cases := elements(op.Properties.Get("case_values"))
	for i, target := range op.Successors[1:] {
		matches := c.equals(flag, literal(cases[i], layoutOf(flag.Type)))
		c.when(matches, func() { c.branch(target, args[:len(target.Args)]) })
		args = args[len(target.Args):]
	}
	c.branch(op.Successors[0], byDefault)
}

func (c *compiler) structuredIf(op *mlir.Op) {
	for i, arm := range op.Regions {
		isTaken := c.equals(op.Operands[0], boolean(i == 0).Bits)
		c.when(isTaken, func() { c.region(arm, nil, c.yieldInto(c.regs(op.Results))) })
	}
}

func (c *compiler) structuredSwitch(op *mlir.Op) {
	end := &label{}
	yield := c.yieldInto(c.regs(op.Results))
	for i, bits := range integers(op.Properties.Get("cases")) {
		c.when(c.equals(op.Operands[0], uint64(bits)), func() {
			c.region(op.Regions[1+i], nil, yield)
			c.jump(end)
		})
	}
	c.region(op.Regions[0], nil, yield)
	c.bind(end)
}

func (c *compiler) call(op *mlir.Op) { c.callWith(op, op.Operands) }

// invoke compiles llvm.invoke. Nothing that the checker supports throws an exception.
func (c *compiler) invoke(op *mlir.Op) {
	next := op.Successors[0]
	passed := len(op.Operands) - len(next.Args) - len(op.Successors[1].Args)
	c.callWith(op, op.Operands[:passed])
	c.branch(next, op.Operands[passed:][:len(next.Args)])
}

func (c *compiler) callWith(op *mlir.Op, operands []*mlir.Value) {
	name := symbol(op.Properties.Get("callee"))
	// Importing makes an indirect call of one whose types are not those of the declaration.
	if name == "" && operands[0].Def != nil && operands[0].Def.Name == "llvm.mlir.addressof" {
		name = symbol(operands[0].Def.Properties.Get("global_name"))
		operands = operands[1:]
	}
	args := c.regs(operands)
	results := c.regs(op.Results)
	switch {
	case name == "":
		c.emit(func(t *thread) { t.call(t.functionAt(args[0]), t.all(args[1:]), results) })
	case len(integers(op.Properties.Get("op_bundle_sizes"))) > 0:
		unsupported("a call has an operand bundle, which is not supported")
	case hasBody(c.symbols[name]):
		callee := c.functions[name]
		c.emit(func(t *thread) { t.call(callee, t.all(args), results) })
	default:
		c.callLibrary(libraryCall{name: name, args: args, results: results, op: op, operands: operands})
		return
	}
	c.noteLive(c.liveness.after(op))
}

// functionReturn compiles a return. That of main gives the outcome.
func (c *compiler) functionReturn(op *mlir.Op) {
	results := c.regs(op.Operands)
	c.emit(func(t *thread) {
		if len(t.frames) > 1 {
			t.leaveFunction(results)
			return
		}
		finish := checker.Action{Kind: checker.Finish}
		for i, v := range t.all(results) {
			addToOutcome(&finish, v, layoutOf(op.Operands[i].Type))
		}
		t.act(finish, noRegister)
	})
}

func (t *thread) leaveFunction(results []register) {
	left := *t.frame()
	t.popStack(left.stack)
	t.frames = t.frames[:len(t.frames)-1]
	if t.sharedFrames == len(t.frames) {
		t.sharedFrames--
		*t.frame() = t.frame().clone()
		t.work += len(t.frame().values)
	}
	for i, r := range left.results {
		if i >= len(results) {
			undefined("a function returns less than its caller takes")
		}
		t.set(r, left.values[results[i]])
	}
}

// addToOutcome widens numbers as a native run does: a float is its bits, and an i1 is 0 or 1.
func addToOutcome(finish *checker.Action, v value, l layout) {
	finish.Value.Deps = finish.Value.Deps.With(v.Deps)
	switch {
	case l.isAggregate():
		for i := range l.length() {
			member, _ := l.member(i)
			addToOutcome(finish, v.part(i), member)
		}
	case v.Poison:
		undefined("main returns a value that is uninitialised, freed or poison")
	case l.isWide():
		unsupported("main returns a number of more than 64 bits")
	case l.float && math.IsNaN(l.toFloat(v.Bits)):
		unsupported("main returns a NaN, whose bits are not specified")
	case l.float || l.bits == 1:
		finish.Outcome = append(finish.Outcome, int64(v.Bits))
	default:
		finish.Outcome = append(finish.Outcome, l.signed(v.Bits))
	}
}
