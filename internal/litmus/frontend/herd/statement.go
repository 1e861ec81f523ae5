package herd

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/litmus/checker"
)

func (p *parser) statement() {
	p.enter()
	defer p.leave()
	switch p.token {
	case ";":
		p.next()
	case "{":
		for p.next(); !p.accept("}"); {
			p.statement()
		}
	case "if":
		p.next()
		p.expect("(")
		condition := p.expression()
		p.expect(")")
		p.branch(condition, p.statement, func() {
			if p.accept("else") {
				p.statement()
			}
		})
	case "while", "for", "do":
		p.fail("loops are not supported")
	case "goto", "switch", "return", "break", "continue":
		p.fail(quote(p.token) + " is not supported")
	case "", "else":
		p.expected(`a statement or "}"`)
	default:
		if p.optionalType() {
			p.declarators()
		} else if !p.assignment() && !p.voidCall() {
			p.expression()
		}
		p.expect(";")
	}
}

func (p *parser) declarators() {
	for more := true; more; more = p.accept(",") {
		p.rejectPointer()
		target := p.declare(p.name("a register"))
		if p.token == "[" {
			p.fail("arrays are not supported")
		}
		if p.accept("=") {
			p.assign(target, p.expression())
		}
	}
}

// declare returns the register of that name, which its first mention makes.
func (p *parser) declare(name string) register {
	if index := slices.Index(p.registers, name); index >= 0 {
		return register(index)
	}
	if p.findParameter(name) >= 0 {
		p.fail(quote(name) + " is a location, so it cannot be a register too")
	}
	p.named++
	p.limit(p.named, maxNames, "registers in a thread")
	return p.newRegister(name)
}

// assignment reads one, or else nothing. As in herd7, a register needs no declaration.
func (p *parser) assignment() bool {
	start := p.scanner
	sign := ""
	if p.token == "++" || p.token == "--" {
		sign = p.next()
	}
	bracketed := p.accept("(")
	indirect := p.accept("*")
	target := p.scanner
	p.next()
	isTarget := target.atName() && (!bracketed || p.accept(")"))
	if !isTarget || sign == "" && !isAssignment(p.token) {
		p.scanner = start
		return false
	}
	if sign == "" {
		sign = p.next()
		if indirect && !bracketed && (sign == "++" || sign == "--") {
			p.fail(pointerValues) // *x++ moves the pointer
		}
	}
	if !indirect {
		r := p.declare(target.token)
		p.assign(r, p.assigned(sign, func() operand { return operand{register: r} }))
		return true
	}
	cell := p.pointee(target.token)
	value := p.assigned(sign, func() operand { return p.read(cell, checker.Plain, start.line) })
	p.access(instruction{opcode: opWrite, cell: cell, a: value}, start.line)
	return true
}

func isAssignment(token string) bool {
	switch token {
	case "=", "++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=":
		return true
	}
	return false
}

// assigned reads what follows the sign of an assignment, and returns the new value.
func (p *parser) assigned(sign string, old func() operand) operand {
	switch sign {
	case "=":
		return p.expression()
	case "++":
		return p.compute(add, old(), constant(1))
	case "--":
		return p.compute(subtract, old(), constant(1))
	}
	operator, _ := binaryOperator(strings.TrimSuffix(sign, "="))
	return p.compute(operator, old(), p.expression())
}
