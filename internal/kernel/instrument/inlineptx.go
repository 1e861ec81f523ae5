package instrument

// Each piece of inline PTX becomes a function, which is then inlined like any other. Its registers are locals, and its
// labels and guards are branches. Most instructions need sites and tagged pointers, which come later. So until the
// rewriting each is a call of a placeholder.

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/kernel/ptx"
	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/llvm"
)

const placeholderPrefix = hookPrefix + "instruction."

// A placeholder stands for an instruction, the read of a special register, or something that is unsupported.
type placeholder struct {
	opcode   opcode
	kind     ptx.Kind
	special  string
	obstacle string
}

// An assembly is a piece of inline PTX, and how it is called.
type assembly struct {
	text, constraints string
	signature         llvm.Type
}

// expandInlinePTX makes a function's inline PTX into calls.
func (p *pass) expandInlinePTX(fn llvm.Value) {
	for _, call := range fn.Instructions() {
		piece, isOne := assemblyOf(call)
		if !isOne {
			continue
		}
		if p.expansions[piece] == 0 {
			p.expansions[piece] = p.expand(piece)
		}
		expanded := p.b.Before(call).Call(p.expansions[piece], call.Args()...)
		if call.Type().Kind() != llvm.VoidKind {
			call.ReplaceWith(expanded)
		}
		call.Erase()
	}
}

var (
	bracedArgument = lazy.Regexp(`\$\{(\d+)(:\w+)?\}`)
	argumentName   = lazy.Regexp(`\$\$|\$\d+`)
	unescape       = strings.NewReplacer("$(", "{", "$)", "}", "$|", "|", "$$", "$", "${:uid}", "0")
)

// assemblyOf undoes LLVM's escapes, and writes the immediates into the text, where they may be part of a name.
func assemblyOf(call llvm.Value) (piece assembly, isOne bool) {
	if call.Opcode() != llvm.Call {
		return piece, false
	}
	if call.Callee().Kind() == llvm.InlineAsmValue {
		piece.text, piece.constraints = call.Callee().Assembly()
	} else if piece, isOne = intrinsicAssembly(call.CalleeName()); !isOne {
		return piece, false
	}
	piece.signature = llvm.SignatureOf(call.Type(), call.Args())
	immediates := map[string]string{}
	inputs, _ := inputsOfAssembly(piece.constraints)
	for i, arg := range call.Args() {
		if number, isConstant := arg.Int(); isConstant && inputs[i].isImmediate {
			immediates[inputs[i].register] = strconv.FormatInt(number, 10)
		}
	}
	piece.text = bracedArgument().ReplaceAllString(piece.text, "$$$1") // ${2:x} becomes $2
	piece.text = argumentName().ReplaceAllStringFunc(piece.text, func(name string) string {
		return cmp.Or(immediates[name], name)
	})
	piece.text = unescape.Replace(piece.text)
	return piece, true
}

// An assemblyInput is an argument of inline PTX.
type assemblyInput struct {
	register, tied          string // the second is the output that it starts, if any
	isImmediate, isIndirect bool
}

func inputsOfAssembly(constraints string) (inputs []assemblyInput, outputs int) {
	for i, constraint := range strings.Split(constraints, ",") {
		input := assemblyInput{register: fmt.Sprint("$", i), isIndirect: strings.Contains(constraint, "*")}
		input.isImmediate = constraint == "n" || constraint == "i"
		if _, err := strconv.Atoi(constraint); err == nil {
			input.tied = "$" + constraint
		}
		if strings.HasPrefix(constraint, "=") && !input.isIndirect {
			outputs++
		} else {
			inputs = append(inputs, input)
		}
	}
	return inputs, outputs
}

// An expander builds the function for one piece.
type expander struct {
	*pass
	fn         llvm.Value
	entry      llvm.Value            // the end of the first block, before which registers are made
	registers  map[string]llvm.Value // "$0" and so on are the arguments
	predicates []string
	labels     map[string]llvm.Block
}

func (p *pass) expand(piece assembly) llvm.Value {
	users := p.b
	p.b = p.NewBuilder() // which has no source location, so that inlining gives the call's
	defer func() {
		p.b.Dispose()
		p.b = users
	}()
	e := &expander{pass: p, registers: map[string]llvm.Value{}, labels: map[string]llvm.Block{}}
	e.fn = p.module.Declare(fmt.Sprint("ptx.", len(p.expansions)), piece.signature)
	e.fn.Internalise()
	p.AddAttribute(e.fn, "alwaysinline")
	first, body := p.AddBlock(e.fn), p.AddBlock(e.fn)
	p.b.AtEnd(first).Jump(body)
	e.entry = first.Terminator()
	p.b.AtEnd(body)

	outputs := e.bindArguments(piece.constraints)
	program, err := ptx.Parse(piece.text)
	if err != nil {
		e.obstruct("its inline PTX cannot be read, since %v", err)
	} else {
		e.run(program)
	}
	results := make([]llvm.Value, outputs)
	for i := range results {
		results[i] = e.read(fmt.Sprint("$", i))
	}
	p.b.ReturnValue(p.aggregate(piece.signature.Result(), results))
	return e.fn
}

// bindArguments puts them in their registers, and returns the number of outputs.
func (e *expander) bindArguments(constraints string) (outputs int) {
	inputs, outputs := inputsOfAssembly(constraints)
	for i := range outputs {
		e.declare(fmt.Sprint("$", i))
	}
	for i, arg := range e.fn.Params() {
		input := inputs[i]
		e.declare(input.register)
		switch {
		case input.isIndirect || !e.fitsBits(arg.Type()):
			e.obstruct("it has inline PTX with an argument that is in memory, or wider than 64 bits")
		case input.isImmediate && arg.Type().Kind() == llvm.IntegerKind:
			// It is written into the text as a signed number, whatever the instruction's width.
			e.write(input.register, e.b.Cast(llvm.SExt, arg, e.i64))
		default:
			e.write(input.register, e.bits(arg))
		}
		if e.registers[input.tied] != 0 {
			e.write(input.tied, e.read(input.register))
		}
		if arg.Type() == e.Int(1) {
			e.predicates = append(e.predicates, input.register)
		}
	}
	return outputs
}

// declare makes a register, which is zero until it is written.
func (e *expander) declare(name string) {
	if e.registers[name] != 0 {
		return
	}
	here := e.b.Block()
	e.registers[name] = e.b.Before(e.entry).Alloca(e.i64)
	e.write(name, e.i64.Zero())
	e.b.AtEnd(here)
}

func (e *expander) read(name string) llvm.Value     { return e.b.Load(e.i64, e.registers[name]) }
func (e *expander) write(name string, v llvm.Value) { e.b.Store(v, e.registers[name]) }

// hold calls a placeholder.
func (e *expander) hold(what placeholder, results int, sources ...llvm.Value) (values []llvm.Value) {
	result := e.StructOf(slices.Repeat([]llvm.Type{e.i64}, results)...)
	name := fmt.Sprint(placeholderPrefix, len(e.placeholders))
	e.placeholders[name] = what
	call := e.b.Call(e.module.Declare(name, llvm.SignatureOf(result, sources)), sources...)
	for i := range results {
		values = append(values, e.b.Extract(call, i))
	}
	return values
}

// obstruct makes the kernel unsupported, unless this turns out to be dead code.
func (e *expander) obstruct(format string, args ...any) llvm.Value {
	return e.hold(placeholder{obstacle: fmt.Sprintf(format, args...)}, 1)[0]
}

func (e *expander) run(program ptx.Program) {
	e.predicates = append(e.predicates, program.Predicates...)
	for _, name := range program.Registers {
		e.declare(name)
	}
	for _, s := range program.Statements {
		if s.Label != "" {
			e.labels[s.Label] = e.AddBlock(e.fn)
		}
	}
	for _, s := range program.Statements {
		if s.Label != "" {
			e.goOnAt(e.labels[s.Label])
		} else {
			e.runInstruction(s)
		}
	}
}

func (e *expander) goOnAt(block llvm.Block) {
	e.b.Jump(block)
	e.b.AtEnd(block)
}

// when builds what runs only if a condition holds.
func (e *expander) when(condition llvm.Value, build func()) {
	then, after := e.AddBlock(e.fn), e.AddBlock(e.fn)
	e.b.Branch(condition, then, after)
	e.b.AtEnd(then)
	build()
	e.goOnAt(after)
}

func (e *expander) runInstruction(s ptx.Statement) {
	o := opcode(s.Opcode)
	operation, exists := ptx.LookUp(o)
	var destinations []string
	operands := s.Operands
	if operation.HasResult && len(operands) > 0 {
		destinations = operands[0].Destinations()
		operands = operands[1:]
	}
	sources := ptx.Operand{Kind: ptx.Vector, Parts: operands}.Members()
	if !exists || operation.HasResult && len(destinations) == 0 || !operation.Takes(o, len(sources)) {
		e.obstruct("%s", whyNotImplemented(o, "the PTX instruction "+o.String()))
		return
	}
	guard := e.Int(1).Const(1)
	if s.Guard != nil {
		guard = e.predicate(e.evaluate(*s.Guard, nil))
	}
	run := func(writesIf llvm.Value) {
		for i, result := range e.translate(o, operation.Kind, destinations, sources) {
			if i < len(destinations) && destinations[i] != "_" {
				e.assign(destinations[i], writesIf, result)
			}
		}
	}
	if s.Guard == nil || operation.IsPure() {
		run(guard)
	} else {
		e.when(guard, func() { run(e.Int(1).Const(1)) })
	}
}

func (e *expander) assign(name string, condition, value llvm.Value) {
	if e.registers[name] == 0 {
		e.obstruct("its inline PTX writes %s, which it does not declare", name)
		return
	}
	if _, isConstant := condition.Int(); !isConstant || condition.IsZero() {
		value = e.b.Select(condition, value, e.read(name))
	}
	e.write(name, value)
}

// translate builds an instruction that needs no site, and else calls a placeholder.
func (e *expander) translate(o opcode, kind ptx.Kind, destinations []string, operands []ptx.Operand) []llvm.Value {
	if kind == ptx.Branch {
		e.branch(operands[0].Text)
		return nil
	}
	var sources []llvm.Value
	if kind == ptx.WarpgroupMultiply { // whose results are sources too
		for _, name := range destinations {
			sources = append(sources, e.evaluate(ptx.Operand{Text: name}, o))
		}
	}
	for _, operand := range operands {
		sources = append(sources, e.evaluate(operand, o))
	}
	switch kind {
	case ptx.Move:
		return e.move(o, sources, len(destinations))
	case ptx.Select:
		return []llvm.Value{e.b.Select(e.predicate(sources[2]), sources[0], sources[1])}
	case ptx.AddWithCarry:
		return []llvm.Value{e.addWithCarry(o, sources)}
	case ptx.Exit:
		e.b.Call(e.exitMarker())
		return nil
	case ptx.CopyAsync:
		sources = e.readForCopy(o, operands, sources)
	}
	return e.hold(placeholder{opcode: o, kind: kind}, len(destinations), sources...)
}

func (e *expander) branch(label string) {
	if e.labels[label] == 0 {
		e.obstruct("its inline PTX branches to %s, which is in another asm statement", label)
		return
	}
	e.b.Jump(e.labels[label])
	e.b.AtEnd(e.AddBlock(e.fn))
}

// lowerPlaceholder returns the value that replaces a call of one.
func (p *pass) lowerPlaceholder(call llvm.Value, what placeholder) llvm.Value {
	var results []llvm.Value
	count := len(call.Type().Fields())
	switch {
	case what.obstacle != "":
		p.unsupported(call, "%s", what.obstacle)
	case what.special != "":
		results = append(results, p.readSpecial(call, what.special))
	default:
		var ok bool
		results, ok = p.emit(instruction{opcode: what.opcode, kind: what.kind, at: call, sources: call.Args()})
		if !ok || len(results) < count {
			p.unsupported(call, "it uses the PTX instruction %s", what.opcode)
		}
	}
	// An index is followed back through its arithmetic, but not through a struct.
	for _, extraction := range call.Users() {
		extraction.ReplaceWith(results[extraction.Indices()[0]])
	}
	return call.Type().Zero()
}
