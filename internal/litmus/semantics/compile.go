package semantics

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/mlir"
)

// A compiler builds one function. Its methods emit instructions, and most return the register of their result.
type compiler struct {
	*Module
	*function
	registerOf     map[*mlir.Value]register
	labels         map[*mlir.Block]*label
	used           map[*mlir.Value]bool  // as an operand
	unreadable     map[*mlir.Value]*stop // constants, with the reason
	promoted       map[*mlir.Value]bool  // allocas, whose registers hold their contents
	liveness       *liveness             // or nil, for a function that has regions
	line           int
	yield          func(terminator *mlir.Op) // ends the region that is being compiled
	threadPerPiece bool                      // whether worksharing starts a thread for each piece
}

// operations has how to compile each operation, by its name. Each file adds its own.
var operations = map[string]func(*compiler, *mlir.Op){}

// define adds operations, whose names are separated by spaces.
func define(names string, compile func(*compiler, *mlir.Op)) {
	for name := range strings.FieldsSeq(names) {
		operations[name] = compile
	}
}

func newCompiler(m *Module, f *function) *compiler {
	return &compiler{
		Module:     m,
		function:   f,
		registerOf: map[*mlir.Value]register{},
		labels:     map[*mlir.Block]*label{},
		used:       map[*mlir.Value]bool{},
		unreadable: map[*mlir.Value]*stop{},
	}
}

// compileBody compiles a function, or the region that gives a global its value.
func (c *compiler) compileBody(op *mlir.Op) {
	for inner := range op.All() {
		for _, operand := range inner.Operands {
			c.used[operand] = true
		}
	}
	c.promoted = promotable(op)
	c.liveness = newLiveness(c, op.Regions[0])
	c.params = c.regs(op.Regions[0].Blocks[0].Args)
	c.line = op.Line()
	c.guarded(func() { c.copyByValue(op) })
	c.region(op.Regions[0], nil, nil)
}

func (c *compiler) temporary() register {
	c.initial = append(c.initial, value{})
	return register(len(c.initial) - 1)
}

// preset gives an operation's result a value that it has from the start of each call.
func (c *compiler) preset(op *mlir.Op, v value) {
	r := c.reg(op.Results[0])
	c.initial[r] = v
}

func (c *compiler) reg(v *mlir.Value) register {
	if _, known := c.registerOf[v]; !known {
		c.registerOf[v] = c.temporary()
	}
	return c.registerOf[v]
}

func (c *compiler) regs(values []*mlir.Value) []register {
	registers := make([]register, len(values))
	for i, v := range values {
		registers[i] = c.reg(v)
	}
	return registers
}

func (c *compiler) emit(run instruction) {
	c.code = append(c.code, run)
	c.lines = append(c.lines, c.line)
}

// compute returns a new register that the function fills.
func (c *compiler) compute(result func(*thread) value) register {
	r := c.temporary()
	c.emit(func(t *thread) { t.set(r, result(t)) })
	return r
}

func (c *compiler) constant(v value) register { return c.compute(func(*thread) value { return v }) }

// result compiles an operation that has one result, and no effect.
func (c *compiler) result(op *mlir.Op, result func(*thread) value) {
	r := c.reg(op.Results[0])
	c.emit(func(t *thread) { t.set(r, result(t)) })
}

// setResults moves the registers to the operation's results.
func (c *compiler) setResults(op *mlir.Op, results ...register) { c.move(c.regs(op.Results), results) }

// move copies registers, all at once, as block arguments need.
func (c *compiler) move(to, from []register) {
	overlaps := slices.ContainsFunc(to, func(r register) bool { return slices.Contains(from, r) })
	switch {
	case len(to) == 0 || len(from) == 0:
	case overlaps:
		c.emit(func(t *thread) { t.setAll(to, t.all(from)) })
	default:
		c.emit(func(t *thread) {
			values := t.frame().values
			for i, r := range to {
				values[r] = values[from[i]]
			}
		})
	}
}

// bind puts the label at the next instruction.
func (c *compiler) bind(l *label) *label {
	l.pc = len(c.code)
	return l
}

func (c *compiler) jump(to *label) { c.emit(func(t *thread) { t.jump(to) }) }

// when compiles code that runs only if the condition holds.
func (c *compiler) when(holds func(*thread) bool, then func()) {
	after := &label{}
	c.emit(func(t *thread) {
		if !holds(t) {
			t.jump(after)
		}
	})
	then()
	c.bind(after)
}

// while compiles a loop that is known to end.
func (c *compiler) while(holds func(*thread) bool, body func()) {
	head := c.bind(&label{})
	c.when(holds, func() {
		body()
		c.jump(head)
	})
}

// outOfLine compiles code that is only ever jumped to.
func (c *compiler) outOfLine(code func()) *label {
	start, after := &label{}, &label{}
	c.jump(after)
	c.bind(start)
	code()
	c.bind(after)
	return start
}

func (c *compiler) act(a checker.Action) { c.emit(func(t *thread) { t.act(a, noRegister) }) }

// choose returns a register that has each number below the count in some execution.
func (c *compiler) choose(count func(*thread) int) register {
	choice := c.temporary()
	c.emit(func(t *thread) {
		t.set(choice, number(0))
		if count(t) > 1 {
			t.act(checker.Action{Kind: checker.Choose, Count: count(t)}, choice)
		}
	})
	return choice
}

// maybe returns a register that is 0 in some executions and, if that is possible, 1 in others.
func (c *compiler) maybe(isPossible func(*thread) bool) register {
	return c.choose(func(t *thread) int {
		if isPossible(t) {
			return 2
		}
		return 1
	})
}

// loopHead marks the head of a loop that may spin.
func (c *compiler) loopHead() { c.loopHeadAt(nil) }

// loopHeadAt is loopHead for a loop that starts with the block, if that is not nil.
func (c *compiler) loopHeadAt(block *mlir.Block) {
	loop := c.loops
	c.loops++
	live := c.liveness.atStartOf(block)
	c.emit(func(t *thread) { t.visit(loop, live) })
}

// region compiles a region in place. yield, which may be nil, compiles each terminator
// that leaves it, after which control goes on below.
func (c *compiler) region(r *mlir.Region, args []register, yield func(terminator *mlir.Op)) {
	if len(r.Blocks) == 0 {
		return
	}
	end := &label{}
	outer := c.yield
	line := c.line
	defer func() {
		c.yield = outer
		c.line = line
	}()
	c.yield = func(terminator *mlir.Op) {
		if yield != nil {
			yield(terminator)
		}
		c.jump(end)
	}
	seen := map[*mlir.Block]bool{}
	heads := map[*mlir.Block]bool{} // the targets of backward branches
	for _, block := range r.Blocks {
		c.labels[block] = &label{}
		seen[block] = true
		for _, target := range block.Ops[len(block.Ops)-1].Successors {
			heads[target] = heads[target] || seen[target]
		}
	}
	c.move(c.regs(r.Blocks[0].Args), args)
	for _, block := range r.Blocks {
		c.bind(c.labels[block])
		if heads[block] {
			c.loopHeadAt(block)
		}
		for _, op := range block.Ops {
			c.operation(op)
		}
	}
	c.bind(end)
}

// yieldInto returns the yield that puts a region's results in the registers.
func (c *compiler) yieldInto(results []register) func(*mlir.Op) {
	return func(terminator *mlir.Op) { c.move(results, c.regs(terminator.Operands)) }
}

// inline compiles a region that gives one value.
func (c *compiler) inline(r *mlir.Region, args ...register) register {
	result := c.temporary()
	c.region(r, args, c.yieldInto([]register{result}))
	return result
}

func (c *compiler) operation(op *mlir.Op) {
	c.line = op.Line()
	c.guarded(func() {
		for _, operand := range op.Operands {
			if stopped := c.unreadable[operand]; stopped != nil {
				panic(*stopped)
			}
		}
		switch {
		case isLanewise(op):
			c.lanewise(op)
		case recastsLanes(op):
			c.recastLanes(op)
		case computesWide(op):
			c.applyWide(op, wideOperatorOf(op))
		case operations[op.Name] == nil:
			unsupported("the operation %s is not supported", op.Name)
		default:
			operations[op.Name](c, op)
		}
	})
}

// guarded compiles something. If that fails, it emits an instruction that stops the thread which comes to it.
func (c *compiler) guarded(compile func()) {
	start := len(c.code)
	if stopped := catch(compile); stopped != nil {
		c.code = c.code[:start]
		c.lines = c.lines[:start]
		c.emit(func(*thread) { panic(*stopped) })
	}
}
