package herd

import "github.com/irsift/irsift/internal/litmus/checker"

// This file has what the parser builds a thread's code with.

// emit returns the instruction's index.
func (p *parser) emit(in instruction) int {
	p.limit(len(p.code)+1, maxSteps, "operations in a thread")
	p.code = append(p.code, in)
	return len(p.code) - 1
}

func (p *parser) newRegister(name string) register {
	p.registers = append(p.registers, name)
	return register(len(p.registers) - 1)
}

// produce emits an instruction whose result goes to a new temporary.
func (p *parser) produce(in instruction) operand {
	in.result = p.newRegister("")
	p.emit(in)
	return operand{register: in.result}
}

func (p *parser) compute(o operator, a, b operand) operand {
	in := instruction{opcode: opCompute, operator: o, a: a, b: b}
	if !o.compares() { // it may be undefined, which needs a place
		in.site = &checker.Site{Line: p.line}
	}
	return p.produce(in)
}

// access emits an access to a cell, and returns what it reads.
func (p *parser) access(in instruction, line int) operand {
	in.site = &checker.Site{Line: line, Cell: p.test.cells[in.cell].name}
	if in.opcode == opWrite {
		p.emit(in)
		return constant(0)
	}
	return p.produce(in)
}

func (p *parser) read(cell int, order checker.Order, line int) operand {
	return p.access(instruction{opcode: opRead, cell: cell, order: order}, line)
}

// assign takes back the temporary that was just produced, if that is the value:
// the fewer registers a thread has, the cheaper it is to clone.
func (p *parser) assign(target register, value operand) {
	newest := register(len(p.registers) - 1)
	if value.register == newest && p.registers[newest] == "" {
		p.code[len(p.code)-1].result = target
		p.registers = p.registers[:newest]
		return
	}
	p.emit(instruction{opcode: opMove, result: target, a: value})
}

func (p *parser) branch(condition operand, then, otherwise func()) {
	start := p.emit(instruction{opcode: opIf, a: condition})
	then()
	middle := p.emit(instruction{opcode: opElse})
	otherwise()
	p.code[start].target = middle + 1
	p.code[middle].target = len(p.code)
}
